select *
from silver.spend
where known_from <= control.as_of() and control.as_of() < known_until
