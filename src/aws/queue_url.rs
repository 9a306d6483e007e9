//! The address of an SQS queue.

use std::{str::FromStr, sync::LazyLock};

use regex::Regex;

#[expect(clippy::expect_used, reason = "the pattern is fixed")]
static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^https?://(?:[\w.-]+\.)?sqs(?:-fips)?\.([a-z]+(?:-[a-z]+)+-[0-9]+)\.[\w.:-]+/([0-9]{12})/([\w-]{1,80}(?:\.fifo)?)$";
    Regex::new(pattern).expect("it is valid")
});

/// Calls go to the SDK's endpoint for the region, never to the URL's own host.
#[derive(Clone, Debug, PartialEq)]
pub struct QueueUrl {
    pub url: String,
    pub region: String,
    account: String,
    name: String,
}

impl FromStr for QueueUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = PATTERN.captures(text.trim());
        let found =
            found.ok_or("give the queue's URL, such as https://sqs.eu-west-1.amazonaws.com/111122223333/settle")?;
        let (url, [region, account, name]) = found.extract();
        Ok(Self { url: url.into(), region: region.into(), account: account.into(), name: name.into() })
    }
}

impl QueueUrl {
    pub fn arn(&self) -> String {
        let partitions = [("cn-", "aws-cn"), ("us-gov-", "aws-us-gov"), ("eusc-", "aws-eusc")];
        let partition = partitions.into_iter().find(|(start, _)| self.region.starts_with(start));
        let partition = partition.map_or("aws", |(_, partition)| partition);
        format!("arn:{partition}:sqs:{}:{}:{}", self.region, self.account, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_gives_the_arn_and_anything_else_is_refused() {
        for (text, arn) in [
            ("https://sqs.eu-west-1.amazonaws.com/111122223333/q\n", Some("aws:sqs:eu-west-1:111122223333:q")),
            ("https://sqs.cn-north-1.amazonaws.com.cn/111122223333/q", Some("aws-cn:sqs:cn-north-1:111122223333:q")),
            (
                "https://vpce-1.sqs.us-gov-west-1.vpce.amazonaws.com/111122223333/a_b.fifo",
                Some("aws-us-gov:sqs:us-gov-west-1:111122223333:a_b.fifo"),
            ),
            ("arn:aws:sqs:eu-west-1:111122223333:q", None),
            ("https://sqs.eu-west-1.amazonaws.com/111122223333/*", None),
            ("https://example.com/111122223333/q", None),
            ("q", None),
        ] {
            let found = text.parse::<QueueUrl>().ok().map(|url| url.arn());
            assert_eq!(found, arn.map(|arn| format!("arn:{arn}")), "{text}");
        }
    }
}
