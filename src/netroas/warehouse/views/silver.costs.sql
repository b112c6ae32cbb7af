-- Saying that there are none spares every report the lookups.
select kind, target, value, since, until from control.costs where control.has_costs()
