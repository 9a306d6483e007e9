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

    /// The ARN of a key that a resource in this place names by an ARN, an id or an alias.
    pub fn of_key(self, name: &str) -> String {
        let Self { partition, region, account, .. } = self;
        match name {
            _ if name.starts_with("arn:") => name.to_owned(),
            _ if name.starts_with("alias/") => format!("arn:{partition}:kms:{region}:{account}:{name}"),
            _ => format!("arn:{partition}:kms:{region}:{account}:key/{name}"),
        }
    }

    /// Whether a literal is this ARN, or the name or id that it ends in.
    pub fn is_named(arn: &str, literal: &str) -> bool {
        arn.strip_suffix(literal)
            .is_some_and(|start| start.is_empty() || start.ends_with(":::") || start.ends_with('/'))
    }
}
