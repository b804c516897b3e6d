use glam::{Affine3A, Vec3};
use godot::classes::base_material_3d::Flags;
use godot::classes::notify::Node3DNotification;
use godot::classes::{BoxMesh, Engine, Material, Mesh, StandardMaterial3D};
use godot::prelude::*;
use loam_core::gameplay::ecs::{Id, Kind, Outcome, Selection, Values};

use super::arguments::Call;
use super::queries::terms_of;
use super::{LoamEntities, set_above};
use crate::support::convert::ToCore;
use crate::support::report::{ErrorLatch, name_of, setters, warnings};
use crate::support::{InstanceBatch, NodeList, World, is_headless, share_of_tick};

/// A client's entities cover most of the way to the host's latest places in this many seconds.
const EASING_SECONDS: f32 = 0.08;

/// The rows of a transform, a colour and custom data.
type Instance = [[f32; 4]; 5];

/// Draws the entities that have a `transform`, with one MultiMesh. Add it below a `LoamEntities`.
///
/// Their transforms are global, so this node's own makes no difference. For entities that look different, use several, with a tag in
/// the `all` of each.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamEntityMesh3D {
    /// The mesh drawn for each entity. If empty, they are small boxes.
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,
    /// Replaces the mesh's materials.
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,
    /// The components and relations that its entities have, besides `transform`.
    #[export]
    #[var(set)]
    all: PackedStringArray,
    /// The components and relations that they do not have.
    #[export]
    #[var(set)]
    none: PackedStringArray,
    /// A `Color` field, as `component.field`, that tints each entity. Your own material needs `vertex_color_use_as_albedo`. Only
    /// entities with that component are drawn.
    #[export]
    #[var(set)]
    color_field: StringName,
    /// A field with a number, a vector or a colour, which a shader gets as `INSTANCE_CUSTOM`. Only entities with that component are
    /// drawn.
    #[export]
    #[var(set)]
    custom_field: StringName,
    /// If true, the entities cast shadows.
    #[export]
    #[var(set)]
    #[init(val = true)]
    cast_shadow: bool,

    batch: Option<InstanceBatch>,
    world: Option<World>,
    instances: Vec<Instance>,
    /// Where each entity glides from, in the order of their ids.
    origins: Vec<(Id, Vec3)>,
    /// The version of the set that is on show, once nothing glides.
    shown: Option<u64>,
    errors: ErrorLatch,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamEntityMesh3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD = what {
            self.world = NodeList::follow(what, || self.to_gd());
            self.changed();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(set_above(&self.base()).is_none(), "Put it below a LoamEntities.")])
    }
}

setters! {
    LoamEntityMesh3D,
    set_all(all: PackedStringArray),
    set_none(none: PackedStringArray),
    set_color_field(color_field: StringName),
    set_custom_field(custom_field: StringName),
    set_cast_shadow(cast_shadow: bool);

    #[func]
    fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        self.changed();
        self.mesh = mesh;
    }

    #[func]
    fn set_material(&mut self, material: Option<Gd<Material>>) {
        self.changed();
        self.material = material;
    }
}

fn small_box() -> Gd<Mesh> {
    let (mut mesh, mut material) = (BoxMesh::new_gd(), StandardMaterial3D::new_gd());
    material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
    material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
    mesh.set_size(Vector3::splat(0.25));
    mesh.set_material(&material);
    mesh.upcast()
}

fn instance_at(pose: Affine3A) -> Instance {
    let row = |axis: usize| [pose.x_axis[axis], pose.y_axis[axis], pose.z_axis[axis], pose.w_axis[axis]];
    [row(0), row(1), row(2), [1.0; 4], [0.0; 4]]
}

fn origin_of(instance: &Instance) -> Vec3 {
    Vec3::new(instance[0][3], instance[1][3], instance[2][3])
}

/// Puts a field's values in one row of each instance.
fn fill(
    call: &mut Call,
    selection: &Selection,
    path: &StringName,
    (instances, row): (&mut [Instance], usize),
) -> Outcome<()> {
    let field = call.readable_field(selection, path)?;
    let (given, rows) = (call.set().read(selection, field)?, instances.iter_mut().map(|it| &mut it[row]));
    match (given.values, given.kind) {
        (_, kind) if row == 3 && kind != Kind::Color => {
            return Err(format!("'{path}' has the type {kind}, and color_field needs a Color"));
        }
        (Values::Ints(all), _) => rows.zip(all).for_each(|(row, it)| row[0] = it as f32),
        (Values::Reals(all), _) => rows.zip(all).for_each(|(row, it)| row[0] = it as f32),
        (Values::Floats(all), kind) if kind.width() <= 4 => {
            rows.zip(all.chunks_exact(kind.width())).for_each(|(row, it)| row[..it.len()].copy_from_slice(it))
        }
        (_, kind) => {
            return Err(format!(
                "'{path}' has the type {kind}, and custom_field needs a number, a vector or a colour"
            ));
        }
    }
    Ok(())
}

impl LoamEntityMesh3D {
    fn changed(&mut self) {
        (self.batch, self.shown, self.origins) = (None, None, Vec::new());
    }

    /// Leaves an instance for each entity, and returns their ids.
    fn gather(&mut self, set: &Gd<LoamEntities>) -> Option<PackedInt64Array> {
        let fields =
            [(&self.color_field, 3), (&self.custom_field, 4)].into_iter().filter(|it| !it.0.is_empty());
        let mut all = self.all.clone();
        all.push("transform");
        all.extend(
            fields.clone().map(|it| GString::from(it.0).get_slice(".", 0).unwrap_or_else(|| it.0.into())),
        );
        let ([all, none], instances) = (terms_of([&all, &self.none]), &mut self.instances);
        instances.clear();
        let found = LoamEntities::call_with(set, |call| {
            let (ids, selection) = call.query([&all, &none])?;
            call.set().visit_poses(&selection, |pose| instances.push(instance_at(pose)))?;
            fields
                .into_iter()
                .try_for_each(|(path, row)| fill(call, &selection, path, (instances, row)))
                .map(|()| ids)
        });
        let name = if found.is_err() { name_of(&self.base()) } else { String::new() };
        self.errors.or_report(&name, found)
    }

    fn note_origins(&mut self, ids: &PackedInt64Array) {
        self.origins.clear();
        self.origins.extend(ids.as_slice().iter().copied().zip(self.instances.iter().map(origin_of)));
    }

    /// At the start of a tick, for physics interpolation.
    pub(super) fn note_places(&mut self) {
        let set = set_above(&self.base())
            .filter(|it| self.batch.is_some() && !it.bind().component.with(|it| it.is_replica));
        let Some(set) = set else { return };
        let is_moving = self.base().is_physics_interpolated_and_enabled();
        match is_moving.then(|| self.gather(&set)).flatten() {
            Some(ids) => self.note_origins(&ids),
            None => self.origins.clear(),
        }
    }

    /// Draws each this share of the way from its origin. Returns whether any has yet to arrive.
    fn glide(&mut self, ids: &PackedInt64Array, share: f32) -> bool {
        let (mut origins, mut is_gliding) = (self.origins.iter().peekable(), false);
        for (id, instance) in
            ids.as_slice().iter().zip(&mut self.instances).take_while(|_| !self.origins.is_empty())
        {
            while origins.next_if(|it| it.0 < *id).is_some() {}
            let goal = origin_of(instance);
            if let Some((_, from)) = origins
                .next_if(|it| it.0 == *id)
                .filter(|it| it.1.distance_squared(goal) > 1.0e-8 && it.1.is_finite())
            {
                [instance[0][3], instance[1][3], instance[2][3]] = from.lerp(goal, share).to_array();
                is_gliding = true;
            }
        }
        is_gliding
    }

    pub(super) fn draw(&mut self, delta: f32) {
        let node = self.to_gd();
        let shown =
            self.world.clone().zip(set_above(&node)).filter(|_| node.is_visible_in_tree() && !is_headless());
        let Some((world, set)) = shown else { return self.changed() };
        let (version, is_replica) = set.bind().component.with(|it| (it.versions().any, it.is_replica));
        if Engine::singleton().is_editor_hint() {
            self.instances = vec![instance_at(node.get_global_transform().to_core())];
        } else if self.shown == Some(version) {
            return;
        } else if let Some(ids) = self.gather(&set) {
            let share = if is_replica { 1.0 - (-delta / EASING_SECONDS).exp() } else { share_of_tick(&node) };
            // What a bound node has changes without a word.
            let is_live = self.glide(&ids, share) || self.custom_field.begins_with("bound.");
            self.shown = (!is_live).then_some(version);
            if is_replica {
                self.note_origins(&ids);
            }
        } else {
            self.instances.clear();
        }
        self.show(&world);
    }

    fn show(&mut self, world: &World) {
        let batch = self.batch.get_or_insert_with(|| {
            let batch = InstanceBatch::new(world, self.mesh.clone().unwrap_or_else(small_box));
            batch.set_material(self.material.as_ref().map_or(Rid::Invalid, |it| it.get_rid()));
            if self.cast_shadow { batch } else { batch.without_shadow() }
        });
        // No row of a basis stretches anything by more than the sum of its parts.
        let mut stretch: f32 = 0.0;
        self.instances.retain(|instance| {
            let sums = [0, 1, 2].map(|row| instance[row][..3].iter().map(|it| it.abs()).sum::<f32>());
            let is_sound = (Vec3::from(sums) + origin_of(instance).abs()).is_finite();
            stretch = if is_sound { stretch.max(Vec3::from(sums).max_element()) } else { stretch };
            is_sound
        });
        batch.show_tinted(&self.instances, stretch * batch.reach());
    }
}
