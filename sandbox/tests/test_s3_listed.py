import pytest
from support import refused


def put(s3, bucket, name, **members):
    configuration = {"Id": name} | members
    s3.put_bucket_metrics_configuration(Bucket=bucket, Id=name, MetricsConfiguration=configuration)


def test_entries_are_kept_by_id_and_listed_in_pages(world, s3, bucket):
    for name in "abc":
        put(s3, bucket, name)
    world.control("PUT", "weather", pageSize=2)
    first = s3.list_bucket_metrics_configurations(Bucket=bucket)
    token = first["NextContinuationToken"]
    second = s3.list_bucket_metrics_configurations(Bucket=bucket, ContinuationToken=token)
    assert (first["IsTruncated"], second["IsTruncated"]) == (True, False)
    assert first["MetricsConfigurationList"] == [{"Id": "a"}, {"Id": "b"}]
    assert second["MetricsConfigurationList"] == [{"Id": "c"}]
    assert "AnalyticsConfigurationList" not in s3.list_bucket_analytics_configurations(
        Bucket=bucket
    )

    found = s3.get_bucket_metrics_configuration(Bucket=bucket, Id="a")
    assert found["MetricsConfiguration"] == {"Id": "a"}
    s3.delete_bucket_metrics_configuration(Bucket=bucket, Id="a")
    for call in (s3.get_bucket_metrics_configuration, s3.delete_bucket_metrics_configuration):
        with refused("NoSuchConfiguration", status=404):
            call(Bucket=bucket, Id="a")


def test_entries_lag_and_conflict(world, s3, bucket):
    world.control("PUT", "weather", lagSeconds=600, conflictSeconds=600)
    put(s3, bucket, "a")
    assert "MetricsConfigurationList" not in s3.list_bucket_metrics_configurations(Bucket=bucket)
    with refused("OperationAborted", status=409):
        put(s3, bucket, "b")


@pytest.mark.parametrize(
    ("members", "code"),
    [
        ({"Id": "other"}, "IdMismatch"),
        ({"Status": "On"}, "MalformedXML"),
        ({"Tierings": []}, "MalformedXML"),
        ({"Filter": {"And": {"Prefix": "a"}}}, "MalformedXML"),
        ({"Tierings": [{"AccessTier": "DEEP_ARCHIVE_ACCESS", "Days": 90}]}, "InvalidArgument"),
    ],
)
def test_a_bad_entry_is_refused(s3, bucket, members, code):
    tierings = [{"AccessTier": "ARCHIVE_ACCESS", "Days": 90}]
    entry = {"Id": "a", "Status": "Enabled", "Tierings": tierings} | members
    with refused(code):
        s3.put_bucket_intelligent_tiering_configuration(
            Bucket=bucket, Id="a", IntelligentTieringConfiguration=entry
        )
