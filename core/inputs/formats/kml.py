"""KML and KMZ. GDAL makes a layer of each folder and passes over links, so the placemarks are gathered for it."""

import posixpath
import uuid
import weakref
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree  # nosec B405
from xml.etree.ElementTree import Element  # nosec B405

from osgeo import gdal

from ...base.units import listed
from ...errors import ReviewError
from ..sources import Remark
from .gdal_sources import GdalSource, layer_names
from .submittal import layer_for
from .virtual_files import bytes_of, size_of

_CONTAINERS = ("kml", "Document", "Folder")


def _title(element: Element) -> str:
    return (element.findtext("name") or "").strip()


def _parsed(location: str, what: str, seen: set[str]) -> Element:
    """Without namespaces. A link to another file of the same archive becomes a folder of what that file holds."""
    seen.add(location)
    data = bytes_of(location, 0, size_of(location) or 0)
    # With no entities, the parser has nothing to expand or fetch.
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise ReviewError(f"{what} declares XML entities, which KML does not use. Export it again.")
    # Google Earth writes the xsi prefix without declaring it.
    data = data.replace(b" xsi:schemaLocation=", b" schemaLocation=").lstrip()
    try:
        root = ElementTree.fromstring(data)  # nosec B314
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ReviewError(f"{what} cannot be read as KML: {error}. Check the file, or export it again.") from error
    for element in root.iter():
        namespace, _, tag = element.tag.rpartition("}")
        element.tag = f"gx:{tag}" if "/kml/ext/" in namespace else tag
    archive, in_archive, member = location.rpartition("}/")
    for link in list(root.iter("NetworkLink")) if in_archive else ():
        href = unquote((link.findtext("*/href") or "").strip())
        target = f"{archive}}}/{posixpath.normpath(posixpath.join(posixpath.dirname(member), href))}"
        if (
            target.lower().endswith(".kml")
            and ":" not in href
            and "/../" not in target[len(archive) :]
            and size_of(target)
        ):
            link.tag = "Folder"
            link.extend([] if target in seen else _parsed(target, what, seen))
    return root


def _within(folders: list[Element], tag: str) -> list[Element]:
    return list(dict.fromkeys(each for folder in folders for each in folder.iter(tag)))


def _folders(root: Element) -> Iterator[Element]:
    return (each for each in root.iter() if each.tag in _CONTAINERS)


def _chosen(root: Element, name: str, what: str) -> tuple[list[Element], list[Remark]]:
    """The folders that are named for the input, or else the one that holds everything."""
    ours = [each for each in _folders(root) if layer_for(_title(each))]
    if own := [each for each in ours if layer_for(_title(each)) == name]:
        placed = {*_within(ours, "Placemark"), *_within(ours, "NetworkLink")}
        rest = [each for tag in ("Placemark", "NetworkLink") for each in root.iter(tag) if each not in placed]
        text = (
            f"was read from its folder {_title(own[0])}, and {len(rest):,} placemarks or links outside it were not. "
            f"Move any that belong into it, or confirm the choice with |layername={_title(own[0])}."
        )
        return own, [Remark(text, is_doubt=True)] if rest else []
    top = root
    while top.find("Placemark") is None:
        full = [each for each in top if each.tag in _CONTAINERS and each.find(".//Placemark") is not None]
        if len(full) > 1:
            whole = f", or name {_title(top)} to read them all" if _title(top) else ""
            titles = listed([_title(each) or "(no name)" for each in full])
            raise ReviewError(f"{what} holds the folders {titles}. Name one, with |layername=NAME{whole}.")
        if not full:
            break
        top = full[0]
    return [root], []


def read_kml(location: str, name: str, layer: str | int | None, what: str, crs_wkt: str | None) -> GdalSource:
    """A folder is read with every folder inside it."""
    root, remarks = _parsed(location, what, set()), list[Remark]()
    if layer is None:
        folders, remarks = _chosen(root, name, what)
    else:
        shown = layer_names(location, what)
        title = shown[layer] if isinstance(layer, int) and layer < len(shown) else str(layer)
        folders = [each for each in _folders(root) if _title(each).casefold() == title.casefold()]
        if not folders and title not in shown:
            raise ReviewError(f"{what} has no folder {title}. Name one of {listed(shown) or 'its folders'}.")
        if not folders:  # GDAL made the name up, for a folder that has none
            folders, remarks = _chosen(root, name, what)
    if links := [_title(each) or each.findtext("*/href") or "no name" for each in _within(folders, "NetworkLink")]:
        fix = "Save what they show into the file itself."
        remarks.append(Remark(f"has network links, which are not followed: {listed(links)}. {fix}", is_doubt=True))
    flat = Element("kml", {"xmlns": "http://www.opengis.net/kml/2.2", "xmlns:gx": "http://www.google.com/kml/ext/2.2"})
    document = ElementTree.SubElement(flat, "Document")
    document.extend(root.iter("Schema"))
    folder = ElementTree.SubElement(document, "Folder")
    ElementTree.SubElement(folder, "name").text = name
    folder.extend(_within(folders, "Placemark"))
    scratch = f"/vsimem/{uuid.uuid4().hex}.kml"
    gdal.FileFromMemBuffer(scratch, ElementTree.tostring(flat, encoding="utf-8"))
    source = GdalSource(scratch, name, what, crs_wkt)
    weakref.finalize(source, gdal.Unlink, scratch)
    source.remarks += remarks
    return source
