use godot::prelude::*;

use crate::support::convert::exports_of;

/// A component of `LoamEntities`, as a resource that you edit in the inspector.
///
/// List it in `LoamEntities.components` to define it. Its fields are `fields`, and the exported variables of a script that extends
/// it. One can also be passed to `spawn()` in place of a dictionary of values.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamComponent {
    /// The component's name. If it is empty, the script's `class_name` or else its file's name is used, in snake case.
    #[export]
    id: StringName,
    /// Each field's name and default value, which sets its type. A component with no fields is a tag.
    #[export]
    fields: Dictionary<StringName, Variant>,
}

#[godot_api]
impl LoamComponent {
    /// Returns the component's name.
    #[func(gd_self)]
    pub(super) fn get_component_name(this: Gd<Self>) -> StringName {
        let id = this.bind().id.clone();
        let Some(script) = this.get_script().filter(|_| id.is_empty()) else { return id };
        let class = Some(GString::from(&script.get_global_name())).filter(|it| !it.is_empty());
        StringName::from(
            &class.unwrap_or_else(|| script.get_path().get_file().get_basename()).to_snake_case(),
        )
    }

    /// Returns each field's value.
    #[func(gd_self)]
    pub(super) fn get_values(this: Gd<Self>) -> VarDictionary {
        let mut values = VarDictionary::new();
        this.bind().fields.iter_shared().for_each(|(name, value)| values.set(&name, &value));
        exports_of(&this.clone().upcast())
            .iter()
            .map(StringName::from)
            .for_each(|name| values.set(&name, &this.get(&name)));
        values
    }
}

/// A component's values, or else what it was given. It may run a getter.
pub fn unwrap(values: Variant) -> Variant {
    let component = (values.get_type() == VariantType::OBJECT).then(|| values.try_to().ok()).flatten();
    component.map_or(values, |it| LoamComponent::get_values(it).to_variant())
}
