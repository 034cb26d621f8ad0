//! `agr serve` and `agr report`. The pages themselves are tested in a browser, with the dashboard.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use agr_core::prelude::*;

use crate::harness::File;

struct Idler;

impl Agent for Idler {}

fn two_idlers() -> File {
    File::recording(async |kernel, _| {
        for name in ["alice", "bob"] {
            kernel.launch(Idler).named(name).await.unwrap();
        }
        kernel.shutdown(Shutdown::Kill).await;
    })
}

#[test]
fn serve_prints_an_address_that_shows_the_file() {
    let file = two_idlers();
    let mut server = file
        .command("serve --address 0")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut fetch = || {
        let (mut url, mut page) = (String::new(), String::new());
        BufReader::new(server.stdout.as_mut()?)
            .read_line(&mut url)
            .ok()?;
        let (host, path) = url.trim().strip_prefix("http://")?.split_once('/')?;
        let mut stream = TcpStream::connect(host).ok()?;
        write!(stream, "GET /{path}agents HTTP/1.1\r\nHost: {host}\r\n\r\n").ok()?;
        stream.read_to_string(&mut page).ok()?;
        Some(page)
    };
    let page = fetch();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(page.unwrap().contains("alice"));
}

#[test]
fn serve_refuses_what_is_no_recording_or_no_address() {
    for (ran, why) in [
        (
            File::holding(b"hello, this is not one").run("serve"),
            "recording",
        ),
        (
            two_idlers().run("serve --address soon"),
            "is not an address",
        ),
    ] {
        assert_eq!((ran.status, ran.out.as_str()), (Some(2), ""));
        assert!(ran.err.contains(why), "{}", ran.err);
    }
}

#[test]
fn report_obeys_filters_and_spares_recordings() {
    let file = two_idlers();
    let out = file.path.with_extension("html");
    let report = |words: &str, out| {
        file.command(words)
            .arg("-o")
            .arg(out)
            .status()
            .unwrap()
            .code()
    };
    assert_eq!(report("report --agent alicia", &out), Some(2));
    assert!(!out.exists());
    assert_eq!(report("report --agent alice", &out), Some(0));
    let html = fs::read_to_string(&out).unwrap();
    assert!(
        html.starts_with("<!DOCTYPE html>") && html.contains(">alice<") && !html.contains(">bob<")
    );
    assert_eq!(report("report", &file.path), Some(2));
    file.text("verify");
}
