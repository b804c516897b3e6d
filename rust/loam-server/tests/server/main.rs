//! The real server, on the loopback address.

mod accounts;
mod admission;
mod agones;
mod bad_clients;
mod key_set;
mod manual;
mod operation;
mod state;
mod support;
