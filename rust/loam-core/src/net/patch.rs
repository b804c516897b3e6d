//! The difference between two versions of a record.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum Patch {
    Remove,
    /// The old one's first and last bytes, with new ones between.
    Splice {
        head: usize,
        middle: Vec<u8>,
        tail: usize,
    },
    /// For JSON whose values alone have changed. Each run between two commas that differs, with its index.
    Fields(Vec<(usize, Vec<u8>)>),
}

fn fields_of(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split(|&it| it == b',').collect()
}

impl Patch {
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let splice = Self::Splice { head, middle: new[head..new.len() - tail].into(), tail };
        let (old, new) = (fields_of(old), fields_of(new));
        let changed = old.iter().zip(&new).enumerate().filter(|(_, (a, b))| a != b);
        let fields = (old.len() == new.len())
            .then(|| Self::Fields(changed.map(|(index, it)| (index, it.1.to_vec())).collect()));
        fields.filter(|it| it.size() < splice.size()).unwrap_or(splice)
    }

    /// About its bytes in a message.
    pub fn size(&self) -> usize {
        match self {
            Self::Remove => 1,
            Self::Splice { middle, .. } => 4 + middle.len(),
            Self::Fields(fields) => 2 + fields.iter().map(|it| 2 + it.1.len()).sum::<usize>(),
        }
    }

    /// `None` if it does not fit that record, or removes it.
    pub fn apply(&self, old: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Remove => None,
            Self::Splice { head, middle, tail } => {
                let (start, rest) = old.split_at_checked(*head)?;
                Some([start, middle, &rest[rest.len().checked_sub(*tail)?..]].concat())
            }
            Self::Fields(changed) => {
                let mut fields = fields_of(old);
                changed.iter().try_for_each(|(index, bytes)| fields.get_mut(*index).map(|it| *it = bytes))?;
                Some(fields.join(&b','))
            }
        }
    }
}
