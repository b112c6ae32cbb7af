select fields.field
from silver.trackings as trackings
inner join silver.tracking_fields as fields using (tracking_key, value)
where trackings.value = $value
group by fields.field
order by count(*) desc, fields.field asc
limit 1;
