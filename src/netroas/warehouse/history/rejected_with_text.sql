select records.id, records.payload, runs.file_reading
from bronze.records as records
inner join control.runs as runs on records.run_id = runs.id
where
    records.error is not null and records.source = $source
    and strpos(records.payload, $customer) > 0;
