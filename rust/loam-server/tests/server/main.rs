//! The real server, on the loopback address.

mod accounts;
mod admission;
mod agones;
mod bad_clients;
mod key_set;
mod operation;
mod state;
mod support;
