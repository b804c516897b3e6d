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
        let mut source = source.clone().upcast::<Object>();
        let handler = Callable::from_fn("loam", move |arguments| handler(arguments));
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
