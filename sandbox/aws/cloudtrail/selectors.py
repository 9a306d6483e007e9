"""Event and insight selectors."""

from sandbox.aws.cloudtrail.access import can_manage, error, open_trail
from sandbox.aws.context import Context
from sandbox.aws.protocol import required
from sandbox.wire import Json

_BASIC: Json = {
    "ReadWriteType": "All",
    "IncludeManagementEvents": True,
    "DataResources": [],
    "ExcludeManagementEventSources": [],
}
DEFAULT: Json = {"EventSelectors": [_BASIC]}

_EXCLUDABLE = {"kms.amazonaws.com", "rdsdata.amazonaws.com"}
_DATA_TYPES = {"AWS::S3::Object", "AWS::Lambda::Function", "AWS::DynamoDB::Table"}


def _require(condition: object, message: str) -> None:
    if not condition:
        raise error("InvalidEventSelectors", message)


def _basic(sent: list[Json]) -> Json:
    _require(len(sent) <= 5, "A trail can have at most 5 event selectors")
    selectors = [_BASIC | selector for selector in sent]
    for selector in selectors:
        access, excluded = selector["ReadWriteType"], selector["ExcludeManagementEventSources"]
        _require(access in ("All", "ReadOnly", "WriteOnly"), f"Invalid ReadWriteType: {access}")
        _require(_EXCLUDABLE.issuperset(excluded), "That event source cannot be excluded")
        _require(
            selector["IncludeManagementEvents"] or (selector["DataResources"] and not excluded),
            "A selector without management events needs data resources, and excludes no source",
        )
    resources = [resource for selector in selectors for resource in selector["DataResources"]]
    _require(all(r.get("Type") in _DATA_TYPES for r in resources), "Invalid data resource type")
    _require(sum(len(r.get("Values", ())) for r in resources) <= 250, "Too many data resources")
    return {"EventSelectors": selectors}


def _equals(selector: Json, name: str) -> list[str]:
    fields = selector.get("FieldSelectors", ())
    return [value for f in fields if f.get("Field") == name for value in f.get("Equals", ())]


def _advanced(sent: list[Json]) -> Json:
    selectors, values = [], 0
    for selector in sent:
        category = _equals(selector, "eventCategory")
        _require(len(category) == 1, "Each selector needs one eventCategory")
        typed = category != ["Data"] or _equals(selector, "resources.type")
        _require(typed, "A selector of data events needs resources.type")
        is_sourced = category != ["NetworkActivity"] or _equals(selector, "eventSource")
        _require(is_sourced, "A selector of network activity events needs eventSource")
        # Fields read back sorted by name. For values AWS promises no order, so none is kept.
        fields = [
            {name: sorted(v) if isinstance(v, list) else v for name, v in field.items()}
            for field in sorted(selector["FieldSelectors"], key=lambda f: str(f.get("Field")))
        ]
        values += sum(len(v) for field in fields for v in field.values() if isinstance(v, list))
        selectors.append(selector | {"FieldSelectors": fields})
    _require(values <= 500, "Advanced selectors can have at most 500 values")
    return {"AdvancedEventSelectors": selectors}


def put_event_selectors(cx: Context) -> Json:
    trail = open_trail(cx, "TrailName")
    basic, advanced = cx.params.get("EventSelectors"), cx.params.get("AdvancedEventSelectors")
    _require(bool(basic) != bool(advanced), "Specify either basic or advanced event selectors")
    selectors = _basic(basic) if basic else _advanced(advanced or [])
    # AWS's guide says that the selectors must cover the Insights, and not which call checks that.
    _require(not _uncovered(selectors, trail.insights), "The trail's Insights need other events")
    cx.write_field(trail, "selectors", selectors)
    return {"TrailARN": trail.arn, **(selectors if basic else {"AdvancedEventSelectors": advanced})}


def get_event_selectors(cx: Context) -> Json:
    trail = open_trail(cx, "TrailName")
    return {"TrailARN": trail.arn, **cx.read_field(trail, "selectors")}


def _management_access(selectors: Json) -> set[str]:
    """The ReadWriteType of each selector that logs management events."""
    basic = selectors.get("EventSelectors", ())
    found = {selector["ReadWriteType"] for selector in basic if selector["IncludeManagementEvents"]}
    for selector in selectors.get("AdvancedEventSelectors", ()):
        if _equals(selector, "eventCategory") == ["Management"]:
            found.add("ReadOnly" if _equals(selector, "readOnly") == ["true"] else "All")
    return found


def _uncovered(selectors: Json, insights: list[Json]) -> list[str]:
    """The types of those Insights whose events the selectors leave out."""
    logged = _management_access(selectors)
    advanced = selectors.get("AdvancedEventSelectors", ())
    logs_data = any(_equals(selector, "eventCategory") == ["Data"] for selector in advanced) or any(
        selector["DataResources"] for selector in selectors.get("EventSelectors", ())
    )
    covered = {
        ("ApiErrorRateInsight", "Management"): bool(logged),
        ("ApiCallRateInsight", "Management"): bool(logged - {"ReadOnly"}),
        ("ApiErrorRateInsight", "Data"): logs_data,
        ("ApiCallRateInsight", "Data"): logs_data,
    }
    return [
        insight.get("InsightType", "")
        for insight in insights
        for category in insight.get("EventCategories", ["Management"])
        if not covered.get((insight.get("InsightType", ""), category))
    ]


def put_insight_selectors(cx: Context) -> Json:
    trail, insights = open_trail(cx, "TrailName"), required(cx, "InsightSelectors")
    if uncovered := _uncovered(trail.selectors, insights):
        raise error("InvalidInsightSelectors", f"The trail logs no events for {uncovered[0]}")
    cx.write_field(trail, "insights", insights)
    return {"TrailARN": trail.arn, "InsightSelectors": insights}


def get_insight_selectors(cx: Context) -> Json:
    trail = open_trail(cx, "TrailName")
    if not can_manage(cx, trail):
        raise error("UnsupportedOperation", "The operation requested is not supported.")
    insights = cx.read_field(trail, "insights")
    if not insights:
        raise error("InsightNotEnabled", f"Trail {trail.arn} does not have Insights enabled.")
    return {"TrailARN": trail.arn, "InsightSelectors": insights}
