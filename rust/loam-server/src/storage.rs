//! The thread that owns the state file. The tick only adds to a batch in memory, so a slow or full disk never holds it up.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use loam_core::net::game::StateChanges;
use parking_lot::Mutex;
use tracing::{error, info};

use crate::state_file::StateFile;
use crate::ticker::{Event, Newcomer};
use crate::{Fallible, Shared};

/// Between two transactions.
const INTERVAL: Duration = Duration::from_secs(1);

pub struct Storage {
    batch: Arc<Mutex<StateChanges>>,
    lookups: mpsc::Sender<(String, Newcomer)>,
    thread: JoinHandle<Fallible<()>>,
}

struct Writer {
    file: StateFile,
    batch: Arc<Mutex<StateChanges>>,
    /// It is kept until the file has it. A later change to a row replaces the earlier, so it never outgrows the game.
    unwritten: StateChanges,
    has_failed: bool,
    shared: Arc<Shared>,
}

impl Storage {
    pub fn start(file: StateFile, shared: Arc<Shared>) -> Fallible<Self> {
        let (batch, (lookups, inbox)) = (Arc::<Mutex<_>>::default(), mpsc::channel());
        let writer = Writer {
            file,
            batch: batch.clone(),
            unwritten: StateChanges::default(),
            has_failed: false,
            shared,
        };
        Ok(Self {
            batch,
            lookups,
            thread: std::thread::Builder::new()
                .name("loam-state".into())
                .spawn(move || writer.run(&inbox))?,
        })
    }

    pub fn add(&self, changes: StateChanges) {
        self.batch.lock().add(changes);
    }

    /// The answer is an [`Event::Loaded`].
    pub fn look_up(&self, account: String, newcomer: Newcomer) {
        _ = self.lookups.send((account, newcomer));
    }

    /// Waits until all is written.
    pub fn close(self) -> Fallible<()> {
        drop(self.lookups);
        self.thread.join().map_err(|_| "the state file's thread has crashed")?
    }
}

impl Writer {
    fn run(mut self, lookups: &mpsc::Receiver<(String, Newcomer)>) -> Fallible<()> {
        let mut due = Instant::now() + INTERVAL;
        loop {
            match lookups.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok((account, newcomer)) => self.look_up(&account, newcomer),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(_) => {
                    return Ok(self
                        .write()
                        .map_err(|error| format!("the latest changes were not saved: {error}"))?);
                }
            }
            if Instant::now() >= due {
                due = Instant::now() + INTERVAL;
                let outcome = self.write();
                match (std::mem::replace(&mut self.has_failed, outcome.is_err()), outcome) {
                    (false, Err(error)) => error!(
                        "cannot write the state file: {error}. The game goes on, and its changes wait in memory"
                    ),
                    (true, Ok(())) => info!("the state file is up to date again"),
                    _ => {}
                }
                self.shared.metrics.state_failing.set(self.has_failed.into());
            }
        }
    }

    fn collect(&mut self) {
        let batch = std::mem::take(&mut *self.batch.lock());
        self.unwritten.add(batch);
    }

    fn look_up(&mut self, account: &str, newcomer: Newcomer) {
        self.collect();
        let character = self
            .unwritten
            .accounts
            .get(account)
            .map_or_else(|| self.file.read_account(account), |it| Ok(Some(it.clone())));
        let character = character.map_err(|error| error!(?account, "cannot read an account: {error}"));
        self.shared.tell(Event::Loaded(newcomer, character.map(|it| it.map(Box::new))));
    }

    fn write(&mut self) -> Fallible<()> {
        self.collect();
        if !self.unwritten.is_empty() {
            self.file.write(&self.unwritten)?;
        }
        self.unwritten = StateChanges::default();
        Ok(())
    }
}
