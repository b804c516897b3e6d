//! Tiers of drawing quality. They change what is drawn, and never what is solid or where anything is.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    Low,
    Medium,
    #[default]
    High,
}

impl Quality {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    /// The share of the grass's density.
    pub fn density(self) -> f32 {
        [0.3, 0.6, 1.0][self as usize]
    }

    /// The share of the distance to which grass, scatter and shadows are drawn.
    pub fn range(self) -> f32 {
        [0.5, 0.75, 1.0][self as usize]
    }
}
