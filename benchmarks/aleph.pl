% Runs Aleph's induce/0 until a deadline:  swipl aleph.pl -- ALEPH STEM SECONDS OUT
% Writes the rules that it has by then, leaving out memorised examples.
:- module(drive_aleph, []).
:- set_module(base(system)).
:- initialization(main, main).

main([Aleph, Stem, Text, Out]) :-
    atom_number(Text, Seconds),
    thread_create(( sleep(Seconds), thread_signal(main, drive_aleph:finish(Out, late)) ), _,
                  [detached(true)]),
    load_files(user:Aleph, []),
    ignore(catch(user:(read_all(Stem), induce), _, true)),
    finish(Out, done).

finish(Out, When) :-
    findall(Rule, ( rule_found(When, Rule), \+ memorised(Rule) ), Rules),
    setup_call_cleanup(open(Out, write, Stream),
                       forall(member(Rule, Rules), portray_clause(Stream, Rule)),
                       close(Stream)),
    current_prolog_flag(pid, Pid),
    process_kill(Pid, kill).            % halt/1 can hang once Aleph has set alarms

rule_found(_, Rule) :-
    findall(N-R, ( user:'$aleph_global'(theory, theory(N, _, R, _, _)), N > 0 ), Pairs),
    keysort(Pairs, Sorted),
    member(_-Rule, Sorted).
rule_found(late, Rule) :-
    once(user:'$aleph_search'(selected, selected(_, Rule, _, _))).

memorised((Head :- true)) :- !, memorised(Head).
memorised(Head) :- ground(Head), user:example(_, pos, Head).
