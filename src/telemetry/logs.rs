use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn init(format: Format) {
    let asked = std::env::var("RUST_LOG").unwrap_or_else(|_| "settle=info".into());
    // At their verbose levels the SDK's crates log access key ids and signed requests.
    let filter = EnvFilter::new(format!("{asked},aws=error"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
    match format {
        Format::Text => logs.init(),
        Format::Json => logs.json().flatten_event(true).with_span_list(false).init(),
    }
}
