use super::Controller;

impl Controller {
    /// Asks the controller's own HTTP server, at the address that it has logged.
    pub fn get(&self, path: &str) -> String {
        let log = self.log();
        let after = log.lines().find(|line| line.contains("running")).unwrap().split("127.0.0.1:").nth(1).unwrap();
        let port: String = after.chars().take_while(char::is_ascii_digit).collect();
        let request = ureq::get(format!("http://127.0.0.1:{port}{path}")).config().proxy(None).build();
        request.call().unwrap().body_mut().read_to_string().unwrap()
    }
}
