"""Writing XML."""

from datetime import UTC, datetime
from xml.sax.saxutils import escape

from sandbox.wire import Response


def element(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def leaves(**members: object) -> str:
    """An element for each member that is not None."""
    return "".join(element(k, _text(v)) for k, v in members.items() if v is not None)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):  # moto's times are naive UTC
        return value.replace(tzinfo=value.tzinfo or UTC).isoformat()[:-6] + "Z"
    return escape(str(value))


def xml_response(text: str, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    body = f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'.encode()
    return Response(status, body, {"Content-Type": "application/xml", **(headers or {})})
