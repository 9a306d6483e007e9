//! A file to name in a command's arguments.

use tempfile::NamedTempFile;

/// Removed when it is dropped.
pub struct TempFile(NamedTempFile);

impl TempFile {
    pub fn holding(content: impl AsRef<[u8]>) -> Self {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        Self(file)
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}
