% The files that a kb reads while it loads. A run keeps copies of them, and the copy of the kb then
% reads those, even where it names the originals by their full paths.

:- dynamic opened/1,                    % for reading, by the files that are being loaded
           copied/3,                    % the originals' folder, their working folder, the copies'
           listed_file/1.               % the one of the request that is being loaded

watching_files(Goal) :-
    retractall(opened(_)),
    setup_call_cleanup(forall(file_call(Call, Spec, Copy, Again), watch(Call, Spec, Copy, Again)),
                       Goal,
                       forall(file_call(Call, _, _, _), unwatch(Call))).

% A call that looks for a file, and the same call for another file.
file_call(open(F, Mode, S), F, G, open(G, Mode, S)).
file_call(open(F, Mode, S, Options), F, G, open(G, Mode, S, Options)).
file_call(see(F), F, G, see(G)).
file_call(exists_file(F), F, G, exists_file(G)).
file_call(absolute_file_name(F, A, B), F, G, absolute_file_name(G, A, B)).

watch(Call, Spec, Copy, Again) :-
    '$wrap_predicate'(system:Call, gelog, _, Original,
                      (   gelog:copy_to_read(Call, Spec, Copy)
                      ->  system:Again
                      ;   Original,
                          gelog:note_opened(Call, Spec)
                      )).

unwatch(Call) :-
    functor(Call, Name, Arity),
    unwrap_predicate(system:Name/Arity, gelog).

reads(open(_, Mode, _)) :- Mode == read.
reads(open(_, Mode, _, _)) :- Mode == read.
reads(see(_)).

note_opened(Call, Spec) :-
    (   reads(Call),
        file_name(Spec),
        absolute_file_name(Spec, File),
        \+ opened(File),
        \+ ( element(System, ['/dev/', '/proc/', '/sys/']), sub_atom(File, 0, _, _, System) )
    ->  assertz(opened(File))
    ;   true
    ).

file_name(Spec) :-
    ( atom(Spec) ; string(Spec) ),
    !.

% The directive of a run's inputs/origins file, which lies beside the copies.
copies_of(Originals, Working) :-
    prolog_load_context(directory, Folder),
    atom_concat(Folder, /, Copies),
    assertz(copied(Originals, Working, Copies)).

copy_to_read(Call, Spec, Copy) :-
    copied(Originals, Working, Copies),
    listed_file(Listed),
    sub_atom(Listed, 0, _, _, Copies),          % a file that is given later means what it says
    file_name(Spec),
    \+ ( functor(Call, open, _), \+ reads(Call) ),
    (   is_absolute_file_name(Spec)
    ->  Full = Spec
    ;   \+ ( Call = absolute_file_name(_, _, _), beside_source(Spec) ),
        atomic_list_concat([Working, /, Spec], Full)
    ),
    '$absolute_file_name'(Full, Original),
    \+ sub_atom(Original, 0, _, _, Copies),
    atom_concat(Originals, Place, Original),
    atom_concat(Copies, Place, Copy),
    is_there(Copy),
    !.

beside_source(Spec) :-
    prolog_load_context(directory, Folder),
    atomic_list_concat([Folder, /, Spec], File),
    is_there(File).

is_there(File) :-
    element(Extension, ['', '.pl']),
    atom_concat(File, Extension, Full),
    access_file(Full, exist),
    !.
