//! The `webcl` command, as a user runs it.

mod arrays;
mod cases;
mod compile;
mod pictures;
mod run;
mod tables;

use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// A working directory with some files in it.
struct Folder(TempDir);

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `line` is split at spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_webcl"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    fn webcl(&self, line: &str) -> Ran {
        Ran::from(&mut self.command(line))
    }
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        Ran { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    /// Checks the exit status, and gives standard output.
    #[track_caller]
    fn exits(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    fn fails(self, status: i32, message: &str) {
        assert!(self.stderr.contains(message), "`{message}` is not in:\n{}", self.stderr);
        self.exits(status);
    }

    #[track_caller]
    fn json(self, status: i32) -> serde_json::Value {
        serde_json::from_str(&self.exits(status)).unwrap()
    }
}
