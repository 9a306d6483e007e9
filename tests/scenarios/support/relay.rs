//! A TCP relay to the API server, which can drop connections without a word, and which is also an HTTP proxy.

use std::{
    io::{Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use super::{TempFile, Value, json, manifests, text};

#[derive(Default)]
struct Connections {
    count: AtomicUsize,
    /// Connections are numbered from 0. Those below this number are dead.
    first_alive: AtomicUsize,
}

pub struct Relay {
    pub address: SocketAddr,
    connections: Arc<Connections>,
    kubeconfig: TempFile,
}

impl Relay {
    /// To the API server of this command.
    pub fn new(command: &Command) -> Self {
        let original = command.get_envs().find(|(name, _)| *name == "KUBECONFIG").unwrap().1.unwrap();
        let mut config: Value = manifests(&std::fs::read_to_string(original).unwrap()).remove(0);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, server) = (listener.local_addr().unwrap(), &mut config["clusters"][0]["cluster"]["server"]);
        let upstream = text(&std::mem::replace(server, json!(format!("https://{address}")))).replace("https://", "");

        let connections = Arc::<Connections>::default();
        let shared = connections.clone();
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let (server, number) = (TcpStream::connect(&upstream).unwrap(), shared.count.fetch_add(1, Relaxed));
                answer_connect(&mut client);
                for (from, to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                    let shared = shared.clone();
                    thread::spawn(move || forward(from, to, || number >= shared.first_alive.load(Relaxed)));
                }
            }
        });
        Self { address, connections, kubeconfig: TempFile::holding(config.to_string()) }
    }

    /// Makes the command take the relay for its API server.
    pub fn before(command: &mut Command) -> Self {
        let relay = Self::new(command);
        command.env("KUBECONFIG", relay.kubeconfig.path());
        relay
    }

    pub fn connections(&self) -> usize {
        self.connections.count.load(Relaxed)
    }

    pub fn drop_open_connections(&self) {
        self.connections.first_alive.store(self.connections(), Relaxed);
    }

    pub fn drop_everything(&self) {
        self.connections.first_alive.store(usize::MAX, Relaxed);
    }
}

/// A proxy's client begins with CONNECT, and one of TLS with the byte 22.
fn answer_connect(client: &mut TcpStream) {
    let (mut byte, mut head) = ([0], Vec::new());
    if client.peek(&mut byte).is_ok() && byte == *b"C" {
        while !head.ends_with(b"\r\n\r\n") && client.read_exact(&mut byte).is_ok() {
            head.extend(byte);
        }
        drop(client.write_all(b"HTTP/1.1 200 OK\r\n\r\n"));
    }
}

fn forward(mut from: TcpStream, mut to: TcpStream, is_alive: impl Fn() -> bool) {
    let mut buffer = [0; 16 * 1024];
    while let Ok(size @ 1..) = from.read(&mut buffer) {
        if is_alive() && to.write_all(&buffer[..size]).is_err() {
            break;
        }
    }
    if is_alive() {
        drop(to.shutdown(Shutdown::Both));
    }
}
