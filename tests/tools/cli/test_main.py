def test_an_unknown_command_is_answered_with_those_that_exist(treeai_cli):
    result = treeai_cli("check")
    assert result.exit_code == 2
    assert "there is no command 'check'" in result.output
    assert "validate" in result.output
