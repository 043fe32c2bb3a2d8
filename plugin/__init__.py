"""The desktop shell: menu, toolbar, dialogs and the findings panel."""
