//! The component `transform`, by which entities are drawn and move their nodes. A game may define its own, with any of the same fields.

use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3};

use super::rows::Selection;
use super::schema::{ComponentId, Field};
use super::table::Table;
use super::values::{Given, Kind, Values};
use super::{EntitySet, Outcome};

pub const TRANSFORM: ComponentId = 1;

pub(super) fn table() -> Table {
    let field = |(name, part): (&str, f32)| Field {
        name: name.into(),
        default: Given::new(Kind::Vector3, Values::Floats(vec![part; 3])),
    };
    Table::new("transform", [("position", 0.0), ("rotation", 0.0), ("scale", 1.0)].map(field).into(), false)
}

impl EntitySet {
    /// Gives `visit` the transform of each in turn.
    pub fn visit_poses(&self, selection: &Selection, mut visit: impl FnMut(Affine3A)) -> Outcome<()> {
        self.require(selection, TRANSFORM)?;
        let table = &self.tables[TRANSFORM];
        let column = |name: Option<&str>, kind: Kind| {
            let is_it = |it: &Field| name.is_none_or(|name| it.name == name) && it.default.kind == kind;
            table.fields.iter().position(is_it).map(|it| &table.columns[it])
        };
        let floats = |name, kind| if let Values::Floats(it) = column(name, kind)? { Some(it) } else { None };
        let [positions, angles, scales] = ["position", "rotation", "scale"]
            .map(|name| floats(Some(name), Kind::Vector3).map(|it| it.as_chunks::<3>().0));
        let turns = floats(Some("rotation"), Kind::Quaternion).map(|it| it.as_chunks::<4>().0);
        let sizes =
            if let Some(Values::Reals(it)) = column(Some("scale"), Kind::Float) { Some(it) } else { None };
        let Some(positions) = positions else {
            let whole = floats(None, Kind::Transform3D)
                .ok_or("'transform' needs a Vector3 named position, or a Transform3D")?;
            selection.rows().for_each(|row| visit(Affine3A::from_cols_slice(&whole[table.slot(row) * 12..])));
            return Ok(());
        };
        selection.rows().map(|row| table.slot(row)).for_each(|slot| {
            let turned = angles
                .map(|it| it[slot])
                .filter(|it| *it != [0.0; 3])
                .map(|[x, y, z]| Mat3::from_euler(EulerRot::YXZ, y, x, z));
            let basis = turned
                .or_else(|| turns.map(|it| Mat3::from_quat(Quat::from_array(it[slot]).normalize())))
                .unwrap_or(Mat3::IDENTITY);
            let scale = scales
                .map(|it| it[slot].into())
                .or_else(|| sizes.map(|it| Vec3::splat(it[slot] as f32)))
                .unwrap_or(Vec3::ONE);
            let basis =
                Mat3::from_cols(basis.x_axis * scale.x, basis.y_axis * scale.y, basis.z_axis * scale.z);
            visit(Affine3A::from_mat3_translation(basis, positions[slot].into()));
        });
        Ok(())
    }
}
