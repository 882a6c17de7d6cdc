% Reads a file of examples that has directives or rules, and gives the examples that consult/1
% would. Such a file is still data: it gets a module of its own, which sees the kb, and whatever
% it runs must pass library(sandbox). This file is loaded when it is first needed.

:- use_module(library(modules), [in_temporary_module/3]).
:- autoload(library(sandbox), [safe_goal/1]).

:- dynamic consulted/1,
           branch/1,                    % of each open `:- if`, innermost first: taken, sought, past
           helper_fact/3,               % Name, Arity, why it is no example
           called/1,                    % a name that a directive or a rule mentions
           rule_at/2,                   % Label, Place
           postponed/2.                 % Goal, Place

consult_examples(File, Default, MaxDepth) :-
    forall(element(Old, [ consulted(_), branch(_), helper_fact(_, _, _), called(_), rule_at(_, _),
                          postponed(_, _) ]),
           retractall(Old)),
    in_temporary_module(Module, dynamic([Module:pos/1, Module:neg/1]),
                        gelog:examples_in(Module, File, Default, MaxDepth)).

examples_in(Module, File, Default, MaxDepth) :-
    take_file(File, context(Module, Default, [])),
    forall(postponed(Goal, Place), run_directive(Goal, Module, Place)),
    forall(( helper_fact(Name, _, Text), \+ called(Name) ), throw(refusal(Text))),
    forall(element(Label, [pos, neg]), emit_examples(Module, Label, File, MaxDepth)).

emit_examples(Module, Label, File, MaxDepth) :-
    Goal =.. [Label, Example],
    (   rule_at(Label, Place)
    ->  (   unsafe(Module:Goal, Why)
        ->  refuse("~w: the rules for ~w/1 cannot be run: ~w.", [Place, Label, Why])
        ;   true
        )
    ;   Place = File
    ),
    placed(findall(Example, Module:Goal, Examples), Place),
    forall(element(Example, Examples),
           (   example(Example)
           ->  check_depth(Example, MaxDepth, Place),
               emit_example(Label, Example)
           ;   no_example(Goal, [], Place, Text),
               throw(refusal(Text))
           )).

take_file(File, context(Module, Default, Open)) :-
    assertz(consulted(File)),
    assertz(remark(file(File))),
    Context = context(Module, Default, [File|Open]),
    each_term(File, Module, [variable_names(Names)], Term, Line,
              take_term(Term, Names, Context, File:Line)).

take_term(Term, _, context(Module, _, _), Place) :-
    subsumes_term((:- _), Term),
    Term = (:- Goal),
    nonvar(Goal),
    conditional(Goal, Module, Place),
    !.
take_term(_, _, _, _) :-
    once(branch(State)),
    State \== taken,
    !.
take_term(Term, _, Context, Place) :-
    nonvar(Term),
    directive(Term, Goal),
    callable(Goal),
    !,
    mention(Goal),
    take_directive(Goal, Context, Place).
take_term(Term, Names, context(Module, Default, _), Place) :-
    take_clause(Term, Names, Module, Default, Place),
    !.
take_term(Term, Names, _, Place) :-
    no_example(Term, Names, Place, Text),
    throw(refusal(Text)).

take_clause((Head :- Body), _, Module, Default, Place) :-
    callable(Head),
    Head \= _:_,
    !,
    functor(Head, Name, _),
    ( memberchk(Name, [pos, neg]) -> assertz(rule_at(Name, Place)) ; Default == none ),
    mention(Body),
    placed(assertz(Module:(Head :- Body)), Place).
take_clause(Fact, _, Module, Default, _) :-
    labelled(Fact, Default, Label, Example),
    !,
    example(Example),
    Labelled =.. [Label, Example],
    assertz(Module:Labelled).
take_clause(Fact, Names, Module, _, Place) :-
    callable(Fact),
    Fact \= _:_,
    functor(Fact, Name, Arity),
    (   helper_fact(Name, Arity, _)
    ->  true
    ;   no_example(Fact, Names, Place, Text),
        assertz(helper_fact(Name, Arity, Text))
    ),
    placed(assertz(Module:Fact), Place).

mention(Term) :-
    callable(Term),
    !,
    functor(Term, Name, _, _),
    assertz(called(Name)),
    forall(( compound(Term), arg(_, Term, Argument) ), mention(Argument)).
mention(_).

conditional(if(Goal), Module, Place) :-
    (   once(branch(Outer)), Outer \== taken
    ->  asserta(branch(past))
    ;   enter_branch(Goal, Module, Place)
    ).
conditional(elif(Goal), Module, Place) :-
    once(retract(branch(State))),
    ( State == sought -> enter_branch(Goal, Module, Place) ; asserta(branch(past)) ).
conditional(else, Module, Place) :-
    conditional(elif(true), Module, Place).
conditional(endif, _, _) :-
    once(retract(branch(_))).

enter_branch(Goal, Module, Place) :-
    mention(Goal),
    (   Goal \= current_predicate(_),
        unsafe(Module:Goal, Why)
    ->  refuse("~w: this condition cannot be run: ~w.", [Place, Why])
    ;   placed(Module:Goal, Place)
    ->  asserta(branch(taken))
    ;   asserta(branch(sought))
    ).

take_directive((First, Second), Context, Place) :-
    forall(element(Part, [First, Second]), ( ground(Part), about_reading(Part) )),
    !,
    take_directive(First, Context, Place),
    take_directive(Second, Context, Place).
take_directive(include(Spec), Context, Place) :-
    !,
    named_file(Spec, Place, File),
    (   arg(3, Context, Open), memberchk(File, Open)
    ->  refuse("~w: ~w would include itself. Remove this directive.", [Place, File])
    ;   take_file(File, Context)
    ).
take_directive(Goal, Context, Place) :-
    loads(Goal, Specs),
    !,
    forall(element(Spec, Specs), load_once(Spec, Context, Place)).
take_directive(initialization(Goal), _, Place) :-
    !,
    assertz(postponed(Goal, Place)).
take_directive(Goal, context(Module, _, _), Place) :-
    (   local_setting(Goal, Module, Local)
    ->  placed(Local, Place)
    ;   inert(Goal)
    ->  true
    ;   run_directive(Goal, Module, Place)
    ).

about_reading(Goal) :-
    (   Goal = (First, Second)
    ->  about_reading(First), about_reading(Second)
    ;   once(( loads(Goal, _) ; local_setting(Goal, _, _) ; inert(Goal) ))
    ).

loads([Spec|Specs], [Spec|Specs]).
loads(Goal, Specs) :-
    Goal =.. [Name, Named|_],
    memberchk(Name, [consult, ensure_loaded, load_files, use_module]),
    ( is_list(Named) -> Specs = Named ; Specs = [Named] ).

load_once(Spec, Context, Place) :-
    named_file(Spec, Place, File),
    (   library_file(File)
    ->  arg(1, Context, Module),
        placed(use_module(Module:File), Place)
    ;   ( consulted(File) ; source_file(File) )             % the latter is part of the kb
    ->  true
    ;   take_file(File, Context)
    ).

named_file(Spec, From:Line, File) :-
    (   absolute_file_name(Spec, File, [ relative_to(From), file_type(prolog), access(read),
                                         file_errors(fail) ])
    ->  true
    ;   refuse("~w:~d: there is no file ~q. Check the path.", [From, Line, Spec])
    ).

local_setting(op(Priority, Type, Names), Module, op(Priority, Type, Module:Names)) :-
    Names \= _:_.
local_setting(set_prolog_flag(Flag, Value), Module, set_prolog_flag(Module:Flag, Value)) :-
    atom(Flag),
    memberchk(Flag, [double_quotes, back_quotes, rational_syntax, character_escapes]).
local_setting(dynamic(Name/Arity), Module, dynamic(Module:Name/Arity)) :-
    atom(Name).

run_directive(Goal, Module, Place) :-
    (   unsafe(Module:Goal, Why)
    ->  remark("~w: this directive was not run: ~w.", [Place, Why])
    ;   placed(Module:Goal, Place)
    ->  true
    ;   remark("~w: this directive failed. Reading went on, as it does in swipl.", [Place])
    ).

unsafe(Goal, Why) :-
    catch(( safe_goal(Goal), fail ), error(Formal, _), true),
    (   Formal =.. [Kind|Details],
        memberchk(Kind, [permission_error, existence_error]),
        '$append'(_, [Qualified], Details),
        strip_module(Qualified, _, Culprit),
        callable(Culprit)
    ->  functor(Culprit, Name, Arity),
        (   Kind == existence_error
        ->  format(string(Why), "~q is not defined", [Name/Arity])
        ;   format(string(Why), "a file of examples may not call ~q. Move that to the kb",
                   [Name/Arity])
        )
    ;   Why = "a file of examples may call only goals that are written out"
    ).

% Runs a goal, and gives any error its place.
placed(Goal, Place) :-
    catch(Goal, Ball, ( error_text(Ball, Text), refuse("~w: ~w.", [Place, Text]) )).
