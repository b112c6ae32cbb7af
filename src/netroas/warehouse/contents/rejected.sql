select coalesce(record_key, file_name || ':' || cast(file_row as text)) as key, error as reason
from bronze.rejected
where source = $source
order by id;
