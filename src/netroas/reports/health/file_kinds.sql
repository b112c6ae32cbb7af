-- The kinds of file that each folder or sheet has brought. A reading is JSON with no spaces.
select distinct source, split_part(split_part(file_reading, '"kind":"', 2), '"', 1) as file_kind
from control.runs
where kind = 'file' and file_reading is not null;
