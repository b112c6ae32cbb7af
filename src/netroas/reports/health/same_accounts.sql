select min(name) as first, max(name) as second, account
from control.sources
where account is not null
group by type, account
having count(*) > 1
order by account
limit $shown;
