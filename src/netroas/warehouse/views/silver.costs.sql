-- Saying that there are none spares every report the joins.
select * from control.costs where control.has_costs()
