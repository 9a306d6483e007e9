//! Adds Settle's version, and the object that a call is made for, to the user agent, which CloudTrail records.

use aws_smithy_runtime_api::client::{
    http::{HttpConnector, HttpConnectorFuture},
    orchestrator::HttpRequest,
};

pub(super) const PRODUCT: &str = " settle/";

tokio::task_local! {
    static OBJECT: String;
}

/// The calls that `work` makes name this object. A cluster-scoped one has no namespace.
pub fn on_behalf_of<F: Future>(
    kind: &str,
    namespace: &str,
    name: &str,
    work: F,
) -> impl Future<Output = F::Output> + use<F> {
    let namespace = if namespace.is_empty() { String::new() } else { format!(" namespace/{namespace}") };
    OBJECT.scope(format!(" kind/{kind}{namespace} name/{name}"), work)
}

/// The SDK's own application name is fixed for each client. Signatures leave this header out, so it may change last.
#[derive(Debug)]
pub(super) struct AddToUserAgent<C>(pub C);

impl<C: HttpConnector> HttpConnector for AddToUserAgent<C> {
    fn call(&self, mut request: HttpRequest) -> HttpConnectorFuture {
        let (sdk, object) = (request.headers().get("user-agent").unwrap_or_default(), OBJECT.try_with(Clone::clone));
        let agent = format!("{sdk}{PRODUCT}{}{}", env!("CARGO_PKG_VERSION"), object.unwrap_or_default());
        // The SDK's value stays if a name cannot go into a header.
        drop(request.headers_mut().try_insert("user-agent", agent));
        self.0.call(request)
    }
}
