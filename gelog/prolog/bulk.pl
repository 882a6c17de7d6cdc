% Runs of facts go straight to the loader's last step, which is four times as fast as all of it.
% The steps that they miss expand terms, so this is only for facts that no expansion could match.

:- dynamic unexpanded/2.                % Name, Arity: checked since the last directive or rule

% Stores the fact and those that follow it in the file. Fails if it is no such fact.
store_facts_from(Fact) :-
    callable(Fact),
    functor(Fact, Name, Arity, _),
    shelved(Name, Arity, _),            % and so is the rest of its run
    !,
    prolog_load_context(stream, In),
    once(retract(unread(Run))),
    skip_run(In, Run).
store_facts_from(Fact) :-
    retractall(unexpanded(_, _)),
    plain_fact(Fact),
    prolog_load_context(file, Read),
    '$input_context'(Context),
    owner(Context, Read, Owner),
    prolog_load_context(stream, In),
    source_location(File, Line),
    '$record_clause'(user:Fact, Owner, File:Line),
    store_facts(In, Owner, File:Line).

% The file that includes this one, if any does. In SWI-Prolog 9.2, prolog_load_context(source, _)
% misses it during an expansion, and facts with the wrong owner go when their file is loaded again.
owner([input(expand_term, _, _, _)|Context], File, Owner) :-
    !,
    owner(Context, File, Owner).
owner([input(include, Outer, _, _)|Context], _, Owner) :-
    !,
    owner(Context, Outer, Owner).
owner(_, File, File).

store_facts(In, Owner, Place) :-
    between(1, infinite, Count),
    stream_property(In, position(Before)),
    (   read_term(In, Term, [module(user), syntax_errors(quiet)]),
        plain_fact(Term)
    ->  '$record_clause'(user:Term, Owner, Place),
        Count /\ 0xfff =:= 0,
        advance,
        fail
    ;   !,
        set_stream_position(In, Before)
    ).

plain_fact(Fact) :-
    callable(Fact),
    functor(Fact, Name, Arity, _),
    (   unexpanded(Name, Arity)
    ->  true
    ;   plain_predicate(Name, Arity),
        \+ shelved(Name, Arity, _),
        will_define(Name, Arity),
        assertz(unexpanded(Name, Arity))
    ).

plain_predicate(Name, Arity) :-
    \+ memberchk(Name, [ :-, ?-, -->, =>, ?=>, :=, :, '[|]', end_of_file,
                         term_expansion, modeh, modeb, determination ]),
    \+ current_predicate(system:Name/Arity),
    \+ expansion_for(Name, Arity).

% SWI-Prolog's expansion for dicts and gelog's own match any term, and change no plain fact.
expansion_for(Name, Arity) :-
    functor(General, Name, Arity),
    element(Module, [user, system]),
    element(Hook, [term_expansion(General, _), term_expansion(General, _, _, _)]),
    clause(Module:Hook, Body),
    Body \= '$dicts':_,
    Body \= gelog:_.
