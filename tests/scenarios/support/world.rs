//! One AWS organization in the sandbox. `docs/sandbox.md` describes the control API.

use serde::Deserialize;

use super::{Value, json, list, text};

pub const REGION: &str = "eu-west-1";

pub fn sandbox_url() -> String {
    std::env::var("SANDBOX_URL").expect("scenarios need the sandbox: run them with ./dev test")
}

#[track_caller]
pub fn control(method: &str, path: &str, body: Value) -> Value {
    static AGENT: std::sync::LazyLock<ureq::Agent> = std::sync::LazyLock::new(|| {
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
    });
    let url = format!("{}/_sandbox{path}", sandbox_url());
    let response = match method {
        "GET" => AGENT.get(url).call(),
        "DELETE" => AGENT.delete(url).call(),
        "PUT" => AGENT.put(url).send_json(body),
        _ => AGENT.post(url).send_json(body),
    };
    let mut response = response.unwrap();
    let answer = response.body_mut().with_config().limit(u64::MAX).read_to_string().unwrap();
    assert!(response.status().is_success(), "{method} {path}: {answer}");
    serde_json::from_str(&answer).unwrap_or_default()
}

#[derive(Clone, Debug, Deserialize)]
pub struct Call {
    pub seq: u64,
    pub at: f64,
    pub account: String,
    pub role: Option<String>,
    #[serde(rename = "sessionTags")]
    pub has_session_tags: bool,
    pub agent: String,
    pub region: String,
    pub service: String,
    pub params: Value,
    pub operation: String,
    pub resource: String,
    pub write: bool,
    pub applied: bool,
    pub held: bool,
    pub code: Option<String>,
    pub cause: Option<String>,
}

#[derive(Clone)]
pub struct World {
    path: String,
    accounts: Value,
    pub organization: String,
}

impl World {
    pub fn new() -> Self {
        Self::create(json!({}))
    }

    /// The world that `snapshot` was taken of, with the same ids.
    pub fn restored(snapshot: &Value) -> Self {
        Self::create(json!({"snapshot": snapshot}))
    }

    pub fn snapshot(&self) -> Value {
        self.control("GET", "/snapshot", Value::Null)
    }

    fn create(request: Value) -> Self {
        let world = control("POST", "/worlds", request);
        Self {
            path: format!("/worlds/{}", text(&world["id"])),
            accounts: world["accounts"].clone(),
            organization: text(&world["organizationId"]),
        }
    }

    /// The id of "management", "delegate", "member" or "outsider".
    pub fn account(&self, name: &str) -> String {
        text(&self.accounts[name]["id"])
    }

    pub fn credentials(&self, account: &str) -> [(&'static str, String); 2] {
        let account = &self.accounts[account];
        [
            ("AWS_ACCESS_KEY_ID", text(&account["accessKeyId"])),
            ("AWS_SECRET_ACCESS_KEY", text(&account["secretAccessKey"])),
        ]
    }

    /// Where a pod would get the account's credentials under EKS Pod Identity.
    pub fn credential_endpoint(&self, account: &str) -> String {
        format!("{}/_sandbox{}/credentials/{account}", sandbox_url(), self.path)
    }

    #[track_caller]
    pub fn control(&self, method: &str, path: &str, body: Value) -> Value {
        control(method, &format!("{}{path}", self.path), body)
    }

    #[track_caller]
    pub fn weather(&self, weather: Value) {
        self.control("PUT", "/weather", weather);
    }

    #[track_caller]
    pub fn fault(&self, fault: Value) {
        self.control("POST", "/faults", fault);
    }

    /// Makes a role that the controller can assume, and returns its ARN.
    pub fn role(&self, account: &str) -> String {
        text(&self.control("POST", "/roles", json!({"account": account, "name": "settle"}))["arn"])
    }

    /// The URL of the queue that gets an event for each write from now on.
    pub fn queue(&self) -> String {
        text(&self.control("PUT", "/queue", json!({}))["url"])
    }

    pub fn clear_faults(&self) {
        self.control("DELETE", "/faults", Value::Null);
    }

    /// The true buckets, keys and trails.
    pub fn state(&self) -> Value {
        self.control("GET", "/state", Value::Null)
    }

    pub fn live_keys(&self) -> Vec<Value> {
        list(&self.state()["keys"]).into_iter().filter(|key| !text(&key["state"]).ends_with("Deletion")).collect()
    }

    /// The controller's calls after the one with this number.
    pub fn calls_after(&self, seq: u64) -> Vec<Call> {
        serde_json::from_value(self.control("GET", &format!("/calls?after={seq}"), Value::Null)["calls"].take())
            .unwrap()
    }

    /// The number of the latest call.
    pub fn mark(&self) -> u64 {
        self.calls_after(0).last().map_or(0, |call| call.seq)
    }

    /// The operations of the writes that were tried, applied or not.
    pub fn writes_after(&self, seq: u64) -> Vec<String> {
        self.calls_after(seq).into_iter().filter(|call| call.write).map(|call| call.operation).collect()
    }

    pub fn called(&self, operation: &str) -> usize {
        self.calls_after(0).iter().filter(|call| call.operation == operation).count()
    }

    /// How often an operation took effect.
    pub fn applied(&self, operation: &str) -> usize {
        self.calls_after(0).iter().filter(|call| call.applied && call.operation == operation).count()
    }

    /// A call by somebody else, against the true state. It gives the result or the error code.
    #[track_caller]
    pub fn try_call(
        &self,
        account: &str,
        region: &str,
        service: &str,
        operation: &str,
        params: Value,
    ) -> Result<Value, String> {
        let request =
            json!({"account": account, "region": region, "service": service, "operation": operation, "params": params});
        let mut answer = self.control("POST", "/call", request);
        if answer["error"].is_null() { Ok(answer["result"].take()) } else { Err(text(&answer["error"]["code"])) }
    }

    #[track_caller]
    pub fn call(&self, account: &str, service: &str, operation: &str, params: Value) -> Value {
        self.try_call(account, REGION, service, operation, params).unwrap()
    }

    #[track_caller]
    pub fn create_bucket(&self, account: &str, region: &str, name: &str) {
        let params = json!({"Bucket": name, "CreateBucketConfiguration": {"LocationConstraint": region}});
        self.try_call(account, region, "s3", "CreateBucket", params).unwrap();
    }

    /// The trail is logging, and its logs arrive.
    #[track_caller]
    pub fn assert_delivers(&self, account: &str, region: &str, trail: &str) {
        let status = self.try_call(account, region, "cloudtrail", "GetTrailStatus", json!({"Name": trail})).unwrap();
        assert_eq!((&status["IsLogging"], &status["LatestDeliveryError"]), (&json!(true), &Value::Null));
    }

    /// This and the next two call as somebody in the delegated administrator's account.
    #[track_caller]
    pub fn s3(&self, operation: &str, params: Value) -> Value {
        self.call("delegate", "s3", operation, params)
    }

    #[track_caller]
    pub fn kms(&self, operation: &str, params: Value) -> Value {
        self.call("delegate", "kms", operation, params)
    }

    #[track_caller]
    pub fn cloudtrail(&self, operation: &str, params: Value) -> Value {
        self.call("delegate", "cloudtrail", operation, params)
    }
}
