/// The parts of an ARN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arn<'a> {
    pub partition: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.splitn(6, ':').collect::<Vec<_>>()[..] {
            ["arn", partition, _service, region, account, resource] => {
                Some(Self { partition, region, account, resource })
            }
            _ => None,
        }
    }

    /// Whether a literal is this ARN, or the name or id that it ends in.
    pub fn is_named(arn: &str, literal: &str) -> bool {
        arn.strip_suffix(literal)
            .is_some_and(|start| start.is_empty() || start.ends_with(":::") || start.ends_with('/'))
    }
}
