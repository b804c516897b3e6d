//! The real server, on the loopback address.

mod accounts;
mod bad_clients;
mod operation;
mod support;
