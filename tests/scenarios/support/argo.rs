//! Runs Argo CD's health check as Argo CD does.

use std::process::Command;

use super::{TempFile, Value};

pub const HEALTH_CHECK: &str = "deploy/argocd/health.lua";
pub const UNSEEN: &str = "Waiting for Settle to see this spec.";

fn lua_literal(value: &Value) -> String {
    let string = |text: &str| format!("\"{}\"", text.bytes().map(|byte| format!("\\{byte:03}")).collect::<String>());
    let table = |entries: Vec<String>| format!("{{{}}}", entries.join(","));
    match value {
        Value::Null => "nil".to_owned(),
        Value::String(text) => string(text),
        Value::Array(items) => table(items.iter().map(lua_literal).collect()),
        Value::Object(members) => {
            table(members.iter().map(|(name, value)| format!("[{}]={}", string(name), lua_literal(value))).collect())
        }
        other => other.to_string(),
    }
}

/// The status and message that Argo CD would show. The check sees `obj` and nothing else, not even strings' methods.
pub fn argo_health(object: &Value) -> (String, String) {
    let source = format!(
        r#"local check = setfenv(assert(loadfile("{HEALTH_CHECK}")), {{obj = {}}})
        debug.setmetatable("", nil)
        local health = check()
        io.write(health.status, " ", health.message)"#,
        lua_literal(object)
    );
    let script = TempFile::holding(source);
    let output = Command::new("lua").arg(script.path()).output().unwrap();
    assert!(output.status.success(), "{}\n{object:#}", String::from_utf8_lossy(&output.stderr));
    let answer = String::from_utf8(output.stdout).unwrap();
    answer.split_once(' ').map(|(status, message)| (status.to_owned(), message.to_owned())).unwrap()
}
