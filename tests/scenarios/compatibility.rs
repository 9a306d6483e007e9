//! What a release has stored must open whole in every later one. The files in `tests/stored/` were
//! captured from running controllers: add to them, and never change one.

use settle::api::Status;

use crate::support::*;

#[test]
fn stored_statuses_lose_nothing_when_they_are_read_and_written_again() {
    for file in std::fs::read_dir("tests/stored").unwrap() {
        let objects: Vec<Value> = serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        assert!(!objects.is_empty());
        for object in objects {
            assert_eq!(json!(serde_json::from_value::<Status>(object["status"].clone()).unwrap()), object["status"]);
        }
    }
}
