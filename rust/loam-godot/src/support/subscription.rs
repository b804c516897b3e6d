//! A connection to a signal that ends when it is dropped.

use godot::prelude::*;

pub struct Subscription {
    signal: Signal,
    handler: Callable,
}

impl Subscription {
    pub fn new<T: Inherits<Object>>(
        source: &Gd<T>,
        signal: &str,
        mut handler: impl FnMut(&[&Variant]) + 'static,
    ) -> Self {
        Self::to(source, signal, Callable::from_fn("loam", move |arguments| handler(arguments)))
    }

    /// For a handler that is a method. Unlike a closure, it is not tied to the thread that connects it.
    pub fn to<T: Inherits<Object>>(source: &Gd<T>, signal: &str, handler: Callable) -> Self {
        let mut source = source.clone().upcast::<Object>();
        // gdext's own `connect` tracks this for hot reload, and warns of it whenever the editor quits.
        source.call("connect", vslice![signal, handler]);
        Self { signal: Signal::from_object_signal(&source, signal), handler }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if self.signal.object().is_some() && self.signal.is_connected(&self.handler) {
            self.signal.disconnect(&self.handler);
        }
    }
}

/// Disconnects every handler that is not a plain method, and so might hold on to a script.
pub fn drop_lambdas(mut object: Gd<Object>) {
    for signal in object.get_signal_list().iter_shared() {
        let name: GString = signal.at("name").to();
        let name = StringName::from(&name);
        for connection in object.get_signal_connection_list(&name).iter_shared() {
            let handler: Callable = connection.at("callable").to();
            if handler.is_custom() {
                object.disconnect(&name, &handler);
            }
        }
    }
}
