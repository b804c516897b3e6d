use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::base::State;
use loam_core::clock::{Micros, to_seconds};
use loam_core::gameplay::ecs::{EntitySet, Field, Id, Outcome, SavedSet};
use loam_core::sim::Part;

use super::arguments::{Cache, Call, to_fields, to_name};
use super::component::{LoamComponent, unwrap};
use super::presence::{self, NodeNames, Presence};
use super::{CLASS, observers};
use crate::support::convert::{OptionalDictionary, alive, retyped};
use crate::support::report::{name_of, or_report};
use crate::support::state::Stateful;
use crate::support::{Component, NodeList, runtime};

/// Holds a set of entities: thousands of small things that are ids with components, and not nodes.
///
/// Declare components with `define()` or `components`, make entities with `spawn()`, and find them with `query()`. A field is named as
/// `"component.field"`. Add `LoamEntitySystem` children to run rules on each tick, and a `LoamEntityMesh3D` to draw the entities.
///
/// Entities and links are saved, and shared in co-op, where a client's changes do nothing. A call with an unknown name, a wrong type
/// or a dead id prints an error, and changes nothing.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamEntities {
    /// Components to define, as `define()` does.
    #[export]
    #[var(set)]
    components: Array<Option<Gd<LoamComponent>>>,

    #[init(val = Component::new(&base, |it| &mut it.sets))]
    pub(super) component: Component<EntitySet>,
    cache: Cache,
    /// The clock's elapsed time at the start of the last tick, and the seconds at normal speed that this tick's systems get.
    ticked_at: Micros,
    pub(super) clock_delta: f64,
    /// The version of the set whose transforms its nodes have.
    pub(super) moved_at: u64,
    pub(super) presence: Presence,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamEntities {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => {
                NodeList::add(self.to_gd(), None);
                self.ticked_at = runtime::clock().elapsed();
                self.define_listed();
            }
            NodeNotification::EXIT_TREE => NodeList::remove(&self.to_gd()),
            _ => {}
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let listed = (property == "components").then(|| retyped(&value)).flatten();
        listed.map(|it| self.set_components(it)).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut trial = EntitySet::default();
        let define =
            |component| definition(component).and_then(|(name, fields)| trial.define(&name, fields)).err();
        let faults = self.components.iter_shared().flatten().filter_map(define);
        faults.map(|fault| GString::from(&format!("In its components, {fault}."))).collect()
    }
}

#[godot_api]
impl LoamEntities {
    /// Emitted when a load, a new game or joining a host has replaced every entity. Observers hear nothing of that, so rebuild here
    /// whatever they keep up. It may come more than once for one load.
    #[signal]
    fn restored();

    /// Declares a component. `defaults` has each field's name and default value, which sets its type. With none it is a tag.
    #[func]
    fn define(
        &mut self,
        component: StringName,
        #[opt(default = OptionalDictionary::EMPTY)] defaults: OptionalDictionary,
    ) {
        let name = component.to_string();
        self.read("define", |call| define(call.set_mut(), &name, to_fields(&name, &defaults.get())?));
    }

    /// Returns true if there is a component with this name.
    #[func]
    fn is_defined(&mut self, component: StringName) -> bool {
        self.work_on(|call| call.component(&component).is_ok())
    }

    /// Makes an entity, and returns its id, or -1. `components` has each component's name with a dictionary of its values. A field
    /// that is left out has its default.
    #[func(gd_self)]
    fn spawn(
        this: Gd<Self>,
        #[opt(default = OptionalDictionary::EMPTY)] components: OptionalDictionary,
    ) -> i64 {
        Self::make(&this, "spawn", None, &components.get()).unwrap_or(-1)
    }

    /// Makes `count` entities, and returns their ids. Each field takes one value for all, or an array with one for each.
    #[func(gd_self)]
    fn spawn_many(
        this: Gd<Self>,
        count: i64,
        #[opt(default = OptionalDictionary::EMPTY)] components: OptionalDictionary,
    ) -> PackedInt64Array {
        let mut ids = PackedInt64Array::new();
        if let Some(first) = Self::make(&this, "spawn_many", Some(count), &components.get()) {
            ids.resize(count as usize);
            ids.as_mut_slice().iter_mut().zip(first..).for_each(|(slot, id)| *slot = id);
        }
        ids
    }

    /// Removes an entity, with its components and links. Its id is never used again.
    #[func(gd_self)]
    fn despawn(this: Gd<Self>, id: i64) {
        Self::edit(&this, "despawn", |call| call.set().select(&[id]).map(|it| call.set_mut().despawn(&it)));
    }

    /// Removes each of these entities.
    #[func(gd_self)]
    fn despawn_many(this: Gd<Self>, ids: PackedInt64Array) {
        Self::edit(&this, "despawn_many", |call| call.select(&ids).map(|it| call.set_mut().despawn(&it)));
    }

    /// Returns true if the id is that of an entity which has not been despawned.
    #[func]
    fn is_alive(&self, id: i64) -> bool {
        self.component.with(|set| set.is_alive(id))
    }

    /// Returns the number of entities.
    #[func]
    fn get_entity_count(&self) -> i64 {
        self.component.with(|set| set.len() as i64)
    }

    #[func]
    fn set_components(&mut self, components: Array<Option<Gd<LoamComponent>>>) {
        self.components = components;
        self.define_listed();
        self.base_mut().update_configuration_warnings();
    }
}

fn define(set: &mut EntitySet, name: &str, fields: Vec<Field>) -> Outcome<()> {
    let misfits = set.misfits_of(name, &fields);
    set.define(name, fields)
        .map(|_| misfits.iter().for_each(|it| godot_warn!("{CLASS}: {it}, so it has its default.")))
}

fn definition(component: Gd<LoamComponent>) -> Outcome<(String, Vec<Field>)> {
    let name = LoamComponent::get_component_name(component.clone()).to_string();
    to_fields(&name, &LoamComponent::get_values(component)).map(|fields| (name, fields))
}

impl LoamEntities {
    /// `work` runs no script.
    pub(super) fn call_with<R>(this: &Gd<Self>, work: impl FnOnce(&mut Call) -> R) -> R {
        this.clone().bind_mut().work_on(work)
    }

    /// A method that runs no script takes `self`, which costs half as much as a handle.
    fn work_on<R>(&mut self, work: impl FnOnce(&mut Call) -> R) -> R {
        let Self { component, cache, .. } = self;
        runtime::simulation(|sim| {
            let mut call = Call { sim, owner: component.entity(), cache };
            call.check_cache();
            work(&mut call)
        })
    }

    /// `None` after printing the error.
    pub(super) fn read<R>(&mut self, method: &str, work: impl FnOnce(&mut Call) -> Outcome<R>) -> Option<R> {
        self.work_on(work).inspect_err(|fault| godot_error!("{CLASS}.{method}: {fault}.")).ok()
    }

    /// The same, and then the observers run. A replica does nothing.
    pub(super) fn edit<R>(
        this: &Gd<Self>,
        method: &str,
        work: impl FnOnce(&mut Call) -> Outcome<R>,
    ) -> Option<R> {
        let edit = |call: &mut Call| {
            Ok((!call.set().is_replica)
                .then(|| work(call))
                .transpose()?
                .map(|it| (it, call.set_mut().begin_delivery())))
        };
        let (result, has_news) = this.clone().bind_mut().read(method, edit)??;
        if has_news {
            observers::deliver(this);
        }
        Some(result)
    }

    fn make(this: &Gd<Self>, method: &str, count: Option<i64>, components: &AnyDictionary) -> Option<Id> {
        let components: Vec<_> =
            components.iter_shared().map(|(name, values)| (name, unwrap(values))).collect();
        Self::edit(&alive(this)?, method, |call| {
            let is_bulk = count.is_some();
            let count = count.map_or(Ok(1), |it| {
                usize::try_from(it).map_err(|_| format!("the count must be 0 or more, not {it}"))
            })?;
            let steps = |(name, values): &(Variant, Variant)| {
                let component = call.component(&to_name(name)?)?;
                Ok((component, call.steps(component, values, is_bulk)?))
            };
            let components = components.iter().map(steps).collect::<Outcome<_>>()?;
            call.set_mut().spawn(count, components)
        })
    }

    fn define_listed(&self) {
        for component in
            self.components.iter_shared().flatten().filter(|_| !Engine::singleton().is_editor_hint())
        {
            let defined = definition(component)
                .and_then(|(name, fields)| self.component.with(|set| define(set, &name, fields)));
            or_report("LoamEntities.components", defined);
        }
    }

    pub(super) fn begin_tick(&mut self) {
        let clock = runtime::clock();
        let passed = clock.elapsed().wrapping_sub(std::mem::replace(&mut self.ticked_at, clock.elapsed()));
        self.clock_delta = to_seconds(passed) / clock.real_seconds(1.0);
    }

    /// Takes on a host's pages. It runs scripts. `None` if one is unsound.
    pub fn follow(mut this: Gd<Self>, pages: &[(Id, SavedSet)], is_first: bool) -> Option<()> {
        pages.iter().all(|it| super::is_readable(&it.1)).then_some(())?;
        let mut paths = NodeNames::new(&this);
        let has_news = this
            .bind()
            .component
            .with(|set| set.follow(pages, is_first, &mut paths).map(|()| set.begin_delivery()))
            .ok()?;
        if is_first {
            this.emit_signal("restored", &[]);
        } else if has_news {
            observers::deliver(&this);
        }
        Some(())
    }
}

impl Stateful for LoamEntities {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let (mut names, is_gone) = (NodeNames::new(this), |node| presence::is_gone(node, this));
        let mut saved = this.bind().component.with(|set| set.save_without(&is_gone, &mut names));
        saved.owed = runtime::clock().elapsed().wrapping_sub(this.bind().ticked_at) as u64;
        Ok(Some(Part::Entities(saved)))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _is_placed: bool) -> Option<()> {
        let Part::Entities(saved) = part else { return None };
        let mut paths = NodeNames::new(&this);
        let misfits =
            this.bind().component.with(|set| (set.misfits(saved), set.restore(saved, &mut paths)).0);
        misfits.iter().for_each(|it| godot_warn!("{}: {it}, so it has its default.", name_of(&this)));
        this.bind_mut().ticked_at = runtime::clock().elapsed().wrapping_sub_unsigned(saved.owed);
        presence::watch(&this);
        this.emit_signal("restored", &[]);
        Some(())
    }
}
