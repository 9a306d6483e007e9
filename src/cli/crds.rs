use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;

use crate::api::{Kind, VERSION, crd, json_schema};

/// Print the CustomResourceDefinitions.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle crds | kubectl apply --server-side -f -
  settle crds --json-schema schemas")]
pub struct Crds {
    /// Write one file for each kind into this folder instead.
    #[arg(long, value_name = "FOLDER")]
    output_dir: Option<PathBuf>,

    /// Write a JSON Schema for each kind into this folder instead, for editors and kubeconform.
    #[arg(long, value_name = "FOLDER")]
    json_schema: Option<PathBuf>,
}

impl Crds {
    pub fn run(self) -> anyhow::Result<()> {
        for kind in Kind::ALL {
            let document = format!("---\n{}", serde_saphyr::to_string(&crd::definition(kind))?);
            if let Some(folder) = &self.json_schema {
                // This is how kubeconform spells a kind and a version.
                let name = format!("{}_{VERSION}.json", kind.name().to_lowercase());
                write(folder, &name, &format!("{:#}\n", json_schema::of(kind)))?;
            }
            match &self.output_dir {
                Some(folder) => write(folder, &format!("{}.yaml", kind.plural()), &document)?,
                None if self.json_schema.is_none() => super::output::print(&document)?,
                None => {}
            }
        }
        Ok(())
    }
}

fn write(folder: &Path, name: &str, content: &str) -> anyhow::Result<()> {
    let path = folder.join(name);
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, content));
    written.with_context(|| format!("cannot write {}", path.display()))
}
