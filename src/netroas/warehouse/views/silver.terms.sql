select * from control.terms where control.has_costs()
