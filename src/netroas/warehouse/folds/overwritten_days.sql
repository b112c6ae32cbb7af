select distinct own.record_id
from silver.spend_versions as own
inner join silver.live_spend_versions as later using (source, day)
where source = $source and own.line_key is null and later.record_id > own.record_id
    and own.record_id = any(cast($records as bigint[]));
