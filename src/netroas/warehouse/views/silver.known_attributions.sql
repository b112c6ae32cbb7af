select *
from silver.attributions
where known_from <= control.as_of() and control.as_of() < known_until
