def test_eduzz_has_the_partners_share_only_in_its_net(duck_shop):
    run = duck_shop.load("""
        Fatura;Status;Data de Criação;Valor da Venda;Taxa Eduzz;Ganho Liquido
        1;Paga;01/02/2026 10:00;100,00;5,90;64,10
        2;Aberta;01/02/2026 11:00;50,00;0,00;0,00
    """)
    total = duck_shop.total(first_day="2026-02-01", last_day="2026-02-01")
    assert (total["net_revenue"], total["fees"], total["pending"]) == ("100.00", "35.90", "50.00")
    assert (run["source"], duck_shop.state("eduzz")["state"]) == ("eduzz", "ok")
    assert duck_shop.project.replay(dry_run=True)["rows_different"] == 0
    assert duck_shop.failed_checks() == {}
