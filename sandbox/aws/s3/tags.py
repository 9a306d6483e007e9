"""Bucket tags."""

import re
from xml.etree.ElementTree import Element

from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.markup import element, leaves
from sandbox.aws.s3 import xml
from sandbox.aws.s3.access import text_at
from sandbox.aws.state import Bucket, Document

Tags = list[tuple[str, str]]

_CHARACTERS = re.compile(r"[\w\s.:/=+@-]*")


def tags_in(node: Element) -> Tags:
    xml.require(all(xml.has(tag, "Key") and xml.has(tag, "Value") for tag in node.iter("Tag")))
    return [(tag.findtext("Key", ""), tag.findtext("Value", "")) for tag in node.iter("Tag")]


def stored(tagging: Document | None) -> Tags:
    return tags_in(xml.parse(tagging.text)) if tagging else []


def has_duplicates(tags: Tags) -> bool:
    return len(dict(tags)) < len(tags)


def check(cx: Context, tags: Tags, existing: Tags) -> None:
    for key, value in tags:
        if not 1 <= len(key) <= 128 or not _CHARACTERS.fullmatch(key):
            raise AwsError("InvalidTag", "The TagKey you have provided is invalid")
        if len(value) > 256 or not _CHARACTERS.fullmatch(value):
            raise AwsError("InvalidTag", "The TagValue you have provided is invalid")
    if len(tags) - len(_system(tags)) > 50:
        raise AwsError("BadRequest", "Bucket tag count cannot be greater than 50")
    if cx.backstage:
        return
    if _system(existing) - _system(tags):
        raise AwsError("InvalidTag", "System tags cannot be removed by requester")
    if _system(tags) - _system(existing):
        raise AwsError("InvalidTag", "System tags cannot be added/updated by requester")


def _system(tags: Tags) -> set[tuple[str, str]]:
    return {tag for tag in tags if tag[0].startswith("aws:")}


def document(tags: Tags) -> Document | None:
    members = [element("Tag", leaves(Key=key, Value=value)) for key, value in tags]
    return Document(xml.wrap("Tagging", element("TagSet", *members))) if tags else None


def replace(cx: Context, bucket: Bucket, tags: Tags) -> Document | None:
    if has_duplicates(tags):
        raise AwsError("InvalidTag", "Cannot provide multiple Tags with the same key")
    check(cx, tags, stored(bucket.settings.get("tagging")))
    return document(tags)


def accept(cx: Context, bucket: Bucket) -> Document | None:
    if not cx.backstage and text_at(bucket.settings.get("abac"), "Status") == "Enabled":
        raise AwsError("BadRequest", "This S3 general purpose bucket has ABAC enabled.")
    sent = xml.parse(cx.call.request.body, "Tagging")
    return replace(cx, bucket, tags_in(sent))
