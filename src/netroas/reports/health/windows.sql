select source, provides, timezone, first_day, last_day, max(read_at) as read_at
from control.known_windows
group by source, provides, timezone, first_day, last_day;
