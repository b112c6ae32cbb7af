-- Saying that there are none spares every report the lookups.
select * from control.costs where control.has_costs()
