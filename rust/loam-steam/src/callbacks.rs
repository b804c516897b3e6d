//! Hears Steam's callbacks, through objects that are laid out as its `CCallbackBase`.

use std::ffi::c_int;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::SteamId;
use crate::api::Api;

pub enum Notice {
    Overlay {
        is_open: bool,
    },
    /// The player has accepted an invitation, or has chosen to join a friend.
    Invited {
        lobby: SteamId,
    },
    MembersChanged {
        lobby: SteamId,
    },
    ConnectionChanged {
        connection: u32,
    },
}

/// Each callback's number, its size on Windows and elsewhere, and what its first field means. That field is alike under either packing.
type Kind = (c_int, [c_int; 2], fn([u8; 8]) -> Notice);

const KINDS: [Kind; 4] = [
    (331, [12, 12], |bytes| Notice::Overlay { is_open: bytes[0] != 0 }),
    (333, [16, 16], |bytes| Notice::Invited { lobby: u64::from_le_bytes(bytes) }),
    (506, [32, 28], |bytes| Notice::MembersChanged { lobby: u64::from_le_bytes(bytes) }),
    (1221, [712, 704], |bytes| Notice::ConnectionChanged { connection: u64::from_le_bytes(bytes) as u32 }),
];

/// Microsoft's compiler swaps the two overloads of `Run`. One function serves as both, since the caller clears up the longer one's arguments.
#[repr(C)]
struct Methods {
    run: [unsafe extern "C" fn(*const Callback, *const [u8; 8]); 2],
    size: unsafe extern "C" fn(*const Callback) -> c_int,
}

static METHODS: Methods = Methods { run: [run; 2], size };

/// Steam writes to `flags` and `number`.
#[repr(C)]
pub struct Callback {
    methods: &'static Methods,
    flags: u8,
    number: c_int,
    kind: Kind,
    heard: Arc<Mutex<Vec<Notice>>>,
}

unsafe extern "C" fn run(this: *const Callback, data: *const [u8; 8]) {
    unsafe { (*this).heard.lock().push(((*this).kind.2)(*data)) }
}

unsafe extern "C" fn size(this: *const Callback) -> c_int {
    unsafe { (*this).kind.1[usize::from(!cfg!(windows))] }
}

pub struct Callbacks {
    objects: Vec<*mut Callback>,
    heard: Arc<Mutex<Vec<Notice>>>,
}

impl Callbacks {
    pub fn register(api: &Api) -> Self {
        let heard = Arc::<Mutex<_>>::default();
        let register = |kind: Kind| {
            let object = Box::into_raw(Box::new(Callback {
                methods: &METHODS,
                flags: 0,
                number: 0,
                kind,
                heard: heard.clone(),
            }));
            unsafe { (api.RegisterCallback)(object, kind.0) };
            object
        };
        Self { objects: KINDS.map(register).into(), heard }
    }

    pub fn take(&self) -> Vec<Notice> {
        std::mem::take(&mut self.heard.lock())
    }

    pub fn unregister(&mut self, api: &Api) {
        for object in self.objects.drain(..) {
            unsafe {
                (api.UnregisterCallback)(object);
                drop(Box::from_raw(object));
            }
        }
    }
}
