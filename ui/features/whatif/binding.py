"""Widget bindings for settings whose displayed value is resolved from the stored one."""

from functools import partial
from typing import Any

from ui.components.binding import bind_value, format_widget_key
from ui.features.whatif.settings import InterventionPlan, WhatIfSettings


def bind_effective_value(settings: object, name: str, value: object, *, scope: str = "") -> dict[str, Any]:
    """Return the keyword arguments of a widget that shows `value`, and stores the user's change in the field `name`."""
    return bind_value(format_widget_key(settings, name, scope), value, partial(setattr, settings, name))


class PlanProxy:
    """Reads fields from a resolved copy of a plan, and writes them to the stored plan `plan_key` of `settings`."""

    def __init__(self, settings: WhatIfSettings, plan_key: str, resolved_plan: InterventionPlan) -> None:
        vars(self).update(_store=partial(settings.set_plan_field, plan_key), _resolved_plan=resolved_plan)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._resolved_plan, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._store(name, value)
