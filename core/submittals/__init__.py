"""What an applicant needs before a review: the template, a CAD import, and a check of the files."""
