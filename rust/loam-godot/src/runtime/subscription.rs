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
        let signal = Signal::from_object_signal(&source.clone().upcast::<Object>(), signal);
        let handler = Callable::from_fn("loam", move |arguments| handler(arguments));
        signal.connect(&handler);
        Self { signal, handler }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if self.signal.object().is_some() && self.signal.is_connected(&self.handler) {
            self.signal.disconnect(&self.handler);
        }
    }
}
