"""Reading and editing the XML that S3 is sent."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from sandbox.aws.errors import AwsError

_NAMESPACE = "http://s3.amazonaws.com/doc/2006-03-01/"


def malformed() -> AwsError:
    message = (
        "The XML you provided was not well-formed or did not validate against our published schema"
    )
    return AwsError("MalformedXML", message)


def require(condition: object) -> None:
    if not condition:
        raise malformed()


def parse(text: str | bytes, root: str | None = None) -> Element:
    """The document, with namespaces taken out of its names."""
    try:
        document = ElementTree.fromstring(text)
    except ElementTree.ParseError:
        raise malformed() from None
    for node in document.iter():
        node.tag = node.tag.rpartition("}")[2]
    require(root in (None, document.tag))
    return document


def render(document: Element) -> str:
    document.set("xmlns", _NAMESPACE)
    return ElementTree.tostring(document, encoding="unicode")


def wrap(root: str, *children: str) -> str:
    return f'<{root} xmlns="{_NAMESPACE}">{"".join(children)}</{root}>'


def has(node: Element, path: str) -> bool:
    return node.find(path) is not None


def child(node: Element, path: str) -> Element:
    found = node.find(path)
    if found is None:
        raise malformed()
    return found


def number(node: Element, path: str) -> int | None:
    text = node.findtext(path)
    try:
        return None if text is None else int(text)
    except ValueError:
        raise malformed() from None


def default(node: Element, name: str, text: str) -> None:
    if not has(node, name):
        SubElement(node, name).text = text
