//! Fetches an encoder from the Hugging Face Hub into its cache.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Method, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::cache::{CONFIG, Cached, Download, NEEDED, TOKENIZER_CONFIG, unavailable, variable};
use super::config::read_config;
use crate::store::write_atomically;
use crate::{Error, Result};

/// How long a server may take to accept a connection, and to begin its answer.
const PATIENCE: Duration = Duration::from_secs(60);

/// Downloads what the cache lacks of the model `name`, and returns the folder that then has it.
pub(super) fn download(name: &str, cached: &Cached, progress: &mut dyn FnMut(Download)) -> Result<PathBuf> {
    if variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase())) {
        return Err(unavailable(name, &"HF_HUB_OFFLINE is set"));
    }
    let repository = Repository::new(name);
    let commit = repository.commit()?;
    let (folder, reference) = (cached.snapshot(&commit), cached.reference());
    let mut get = |file: &str| Ok(folder.join(file).is_file() || repository.copy(&commit, file, &folder, progress)?);
    get(TOKENIZER_CONFIG)?;
    for names in NEEDED {
        if !names.iter().try_fold(false, |found, file| if found { Ok(true) } else { get(file) })? {
            return Err(unavailable(name, &format!("it has no {}", names.join(" or "))));
        }
        // An architecture that cannot be read is refused before its weights are fetched.
        read_config(&folder.join(CONFIG[0]))?;
    }
    reference.parent().map(std::fs::create_dir_all).transpose().map_err(Error::io(&reference))?;
    write_atomically(&reference, |out| out.write_all(commit.as_bytes()))?;
    Ok(folder)
}

/// One model on the server.
struct Repository<'a> {
    name: &'a str,
    agent: Agent,
}

impl<'a> Repository<'a> {
    fn new(name: &'a str) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls_graviola::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .timeout_connect(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE));
        Self { name, agent: config.build().into() }
    }

    /// `None` where the server has no such file.
    fn ask(&self, method: Method, revision: &str, file: &str) -> Result<Option<Response<Body>>> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let address = format!("{}/{}/resolve/{revision}/{file}", endpoint.trim_end_matches('/'), self.name);
        let mut request = if method == Method::HEAD { self.agent.head(address) } else { self.agent.get(address) };
        if let Some(token) = variable("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        match request.call() {
            Ok(response) => Ok(Some(response)),
            // The Hub does not tell a private model from one that does not exist.
            Err(ureq::Error::StatusCode(401 | 403 | 404)) => Ok(None),
            Err(cause) => Err(unavailable(self.name, &format!("the request to the Hub failed ({cause})"))),
        }
    }

    /// The commit that the main branch is at.
    fn commit(&self) -> Result<String> {
        let missing = || unavailable(self.name, &"the Hub has no such model, or it is private and needs HF_TOKEN");
        // Mirrors name it only in answer to HEAD.
        let response = self.ask(Method::HEAD, "main", CONFIG[0])?.ok_or_else(missing)?;
        let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
        // It becomes the name of a folder.
        let commit = commit.filter(|commit| commit.len() == 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit()));
        commit.map(String::from).ok_or_else(|| unavailable(self.name, &"the server's answer names no commit"))
    }

    /// Copies a file of `commit` into `folder`, whole or not at all, and returns whether the model has that file.
    fn copy(&self, commit: &str, file: &str, folder: &Path, progress: &mut dyn FnMut(Download)) -> Result<bool> {
        let Some(response) = self.ask(Method::GET, commit, file)? else { return Ok(false) };
        let mut download = Download { file, done: 0, total: response.body().content_length() };
        let (mut body, mut piece) = (response.into_body().into_reader(), vec![0; 1 << 16]);
        let broken = |cause| std::io::Error::other(format!("the download broke off ({cause}); try again"));
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let receive = |out: &mut dyn Write| loop {
            progress(download);
            match body.read(&mut piece).map_err(broken)? {
                0 => return Ok(()),
                count => out.write_all(&piece[..count]).map(|()| download.done += count as u64)?,
            }
        };
        write_atomically(folder.join(file), receive).map(|()| true)
    }
}
