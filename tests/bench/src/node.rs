//! Runs jobs through the npm package, in a Node process that `node/serve.mjs` drives.
//!
//! Requests and replies are lines of JSON. Memory goes through files.

use crate::export::describe;
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::TempDir;
use webcl_reference::{Job, Loaded};

const SCRIPT: &str = "tests/bench/node/serve.mjs";
/// This prefix sets replies apart from what Dawn and kernels print.
const MARK: &str = "reply: ";

pub struct Node {
    device: &'static str,
    /// The process is absent once it has ended, and the next job starts another.
    process: RefCell<Option<Process>>,
}

impl Node {
    /// `device` is `gpu` or `cpu`.
    pub fn new(device: &'static str) -> Node {
        Node { device, process: RefCell::new(None) }
    }

    pub fn describe(&self) -> Result<String> {
        Ok(serde_json::from_value(self.ask("describe", Value::Null)?)?)
    }

    pub fn load(&self, job: &Job) -> Result<impl Loaded + use<'_>> {
        let folder = tempfile::tempdir()?;
        let description = describe("job", job, Vec::new(), folder.path())?;
        self.ask("load", json!({ "folder": folder.path(), "job": description }))?;
        Ok(NodeJob { node: self, folder })
    }

    fn ask(&self, call: &str, argument: Value) -> Result<Value> {
        let mut slot = self.process.borrow_mut();
        let mut process = slot.take().map_or_else(|| Process::start(self.device), Ok)?;
        let mut reply = process.exchange(&json!([call, argument]))?;
        *slot = Some(process);
        match reply["error"].as_str() {
            Some(error) => bail!("{error}"),
            None => Ok(reply["value"].take()),
        }
    }
}

struct Process {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Process {
    fn start(device: &str) -> Result<Process> {
        if !Path::new(SCRIPT).exists() {
            bail!("there is no {SCRIPT} here: run `npm run bench` in the repository");
        }
        let mut command = Command::new("node");
        command.args([SCRIPT, device]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot start `node`")?;
        Ok(Process { replies: BufReader::new(child.stdout.take().expect("it is piped")), child })
    }

    fn exchange(&mut self, request: &Value) -> Result<Value> {
        let requests = self.child.stdin.as_mut().expect("it is piped");
        if requests.write_all(format!("{request}\n").as_bytes()).is_ok() {
            for line in (&mut self.replies).lines() {
                let line = line?;
                match line.split_once(MARK) {
                    Some((_, reply)) => return Ok(serde_json::from_str(reply)?),
                    None => eprintln!("{line}"),
                }
            }
        }
        bail!("Node ended with {}", self.child.wait()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

struct NodeJob<'a> {
    node: &'a Node,
    folder: TempDir,
}

impl Loaded for NodeJob<'_> {
    fn run(&mut self, times: u32) -> Result<()> {
        self.node.ask("run", times.into()).map(drop)
    }

    fn read(&mut self, memory: usize) -> Result<Vec<u8>> {
        let file = self.folder.path().join("result");
        self.node.ask("read", json!({ "memory": memory, "file": file }))?;
        Ok(std::fs::read(file)?)
    }
}
